using System;
using System.Collections.Concurrent;
using System.Collections.ObjectModel;

namespace Thimble;

/// <summary>An input or output, by its place or its name. An int or a string converts to one.</summary>
public readonly struct Port
{
    private Port(int index, string? name) => (Index, Name) = (index, name);

    internal int Index { get; }
    internal string? Name { get; }

    public static implicit operator Port(int index) => new(index, null);
    public static implicit operator Port(string name) => new(0, name ?? throw new ArgumentNullException(nameof(name)));
}

/// <summary>A model's inputs, or its outputs.</summary>
internal sealed unsafe class Ports
{
    public delegate IntPtr Describe(ModelHandle model, nuint index, Native.TensorInfo* info);
    public delegate IntPtr Find(ModelHandle model, IntPtr name, nuint* index);

    private readonly ModelHandle model;
    private readonly string kind;
    private readonly Find find;
    private readonly ConcurrentDictionary<string, int> found = new();

    public Ports(ModelHandle model, string kind, nuint count, Describe describe, Find find)
    {
        (this.model, this.kind, this.find) = (model, kind, find);
        var infos = new TensorInfo[count];
        for (nuint index = 0; index < count; ++index)
        {
            var info = new Native.TensorInfo { StructSize = (nuint)sizeof(Native.TensorInfo) };
            Native.Check(describe(model, index, &info));
            infos[index] = new TensorInfo(info);
        }
        Infos = Array.AsReadOnly(infos);
    }

    public ReadOnlyCollection<TensorInfo> Infos { get; }

    public int IndexOf(Port port)
    {
        if (port.Name != null) return found.TryGetValue(port.Name, out int index) ? index : LookUp(port.Name);
        if (port.Index >= 0 && port.Index < Infos.Count) return port.Index;
        throw ThimbleException.WrongCall($"there is no {kind} {port.Index}: the model has {Infos.Count}");
    }

    private int LookUp(string name)
    {
        using var allocations = new Allocations();
        nuint index;
        Native.Check(find(model, allocations.Text(name), &index));
        return found[name] = (int)index;
    }
}
