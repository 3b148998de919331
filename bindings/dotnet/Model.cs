using System;
using System.Collections.Generic;

namespace Thimble;

/// <summary>An open model, which any number of threads may share.</summary>
public sealed unsafe class Model : IDisposable
{
    private readonly ModelHandle handle;
    private volatile bool isDisposed;

    /// <summary>Opens a file. A .thimble file is mapped, so never write into it while it is open.</summary>
    public Model(string path, ModelOptions? options = null)
        : this(options, (allocations, given, model) => Native.thimble_model_open(allocations.Text(path), given, model))
    {
    }

    private Model(ModelOptions? options, ModelHandle.Opener open)
    {
        handle = ModelHandle.Open(options ?? new ModelOptions(), open);
        InputPorts = new Ports(handle, "input", Native.thimble_model_input_count(handle),
            Native.thimble_model_input_info, Native.thimble_model_find_input);
        OutputPorts = new Ports(handle, "output", Native.thimble_model_output_count(handle),
            Native.thimble_model_output_info, Native.thimble_model_find_output);
    }

    /// <summary>The native library's, as "MAJOR.MINOR.PATCH".</summary>
    public static string RuntimeVersion => Native.Decode(Native.thimble_version());

    public IReadOnlyList<TensorInfo> Inputs => InputPorts.Infos;
    public IReadOnlyList<TensorInfo> Outputs => OutputPorts.Infos;

    internal Ports InputPorts { get; }
    internal Ports OutputPorts { get; }
    internal ModelHandle Handle => isDisposed ? throw new ObjectDisposedException(nameof(Model)) : handle;

    /// <summary>Opens a copy of a file's contents, so the array may then be changed or dropped.</summary>
    public static Model FromBytes(byte[] contents, ModelOptions? options = null)
    {
        if (contents == null) throw new ArgumentNullException(nameof(contents));
        return new Model(options, (allocations, given, model) =>
            Native.thimble_model_open_memory(allocations.Bytes(contents), (nuint)contents.Length, given, model));
    }

    /// <summary>Opens a model that `thimble tailor --embed` put inside the library.</summary>
    public static Model FromEmbedded(string name, ModelOptions? options = null)
    {
        if (name == null) throw new ArgumentNullException(nameof(name));
        return new Model(options, (allocations, given, model) =>
        {
            nuint bytes;
            IntPtr data = Native.thimble_embedded_model(allocations.Text(name), &bytes);
            if (data != IntPtr.Zero) return Native.thimble_model_open_memory(data, bytes, given, model);
            throw ThimbleException.WrongCall($"the library holds no model \"{name}\". Tailor it with --embed");
        });
    }

    /// <summary>Its sessions go on working.</summary>
    public void Dispose()
    {
        isDisposed = true;
        handle.Dispose();
    }
}
