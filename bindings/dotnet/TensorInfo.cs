using System;
using System.Collections.Generic;

namespace Thimble;

/// <summary>What a model says of an input or output.</summary>
public sealed class TensorInfo
{
    private readonly long[]? dims;

    internal unsafe TensorInfo(in Native.TensorInfo info)
    {
        Name = Native.Decode(info.Name);
        Type = info.Type;
        dims = info.Rank < 0 ? null : Native.Copy<long>(info.Dims, (nuint)info.Rank * sizeof(long));
        Shape = dims == null ? null : Array.AsReadOnly(dims);
        Scale = info.Scale;
        ZeroPoint = info.ZeroPoint;
    }

    public string Name { get; }
    public TensorType Type { get; }
    /// <summary>With -1 for an open dimension, or null if the rank is open too.</summary>
    public IReadOnlyList<long>? Shape { get; }
    /// <summary>real = Scale * (stored - ZeroPoint). It is 0 unless the tensor is quantized with one scale.</summary>
    public float Scale { get; }
    public int ZeroPoint { get; }

    /// <summary>The declared shape, with one open dimension worked out from the number of elements.</summary>
    internal long[] ShapeFor(long count)
    {
        if (dims == null) return Array.Empty<long>();
        int open = Array.IndexOf(dims, -1L);
        if (open < 0) return dims;
        if (Array.LastIndexOf(dims, -1L) != open)
        {
            throw ThimbleException.WrongCall($"input \"{Name}\" has several open dimensions, so give its shape");
        }
        var shape = (long[])dims.Clone();
        foreach (long dim in dims) count /= Math.Max(dim, 1);
        shape[open] = count;
        return shape;
    }
}
