using System;
using System.Collections.Generic;

namespace Thimble;

public enum LogLevel
{
    Debug = 0,
    Info = 1,
    Warning = 2,
}

public sealed class ModelOptions
{
    /// <summary>Null for the model's default.</summary>
    public string? Signature { get; set; }
    /// <summary>Tensors to feed, in this order, in place of the model's own inputs.</summary>
    public IReadOnlyList<string> Inputs { get; set; } = Array.Empty<string>();
    /// <summary>Tensors to fetch, in this order, in place of the model's own outputs.</summary>
    public IReadOnlyList<string> Outputs { get; set; } = Array.Empty<string>();
    /// <summary>Gets the messages of the model and its sessions. What it throws is dropped.</summary>
    public Action<LogLevel, string>? Log { get; set; }
}

public sealed class SessionOptions
{
    /// <summary>Names in order of preference, with commas between. Null for "cpu".</summary>
    public string? Backends { get; set; }
    /// <summary>For each run, the caller's included.</summary>
    public int Threads { get; set; } = 1;
    /// <summary>The highest instruction set to use, such as "avx2".</summary>
    public string? MaxIsa { get; set; }
    /// <summary>The one folder to look for plug-ins in.</summary>
    public string? BackendPath { get; set; }
    /// <summary>Where a GPU backend keeps compiled programs and tuning.</summary>
    public string? CacheDir { get; set; }
    /// <summary>Lets backends compute in 16-bit floats, which is faster and less precise.</summary>
    public bool Fp16 { get; set; }
    /// <summary>1 to 3 has a GPU backend time its kernels, with rising effort.</summary>
    public int Tuning { get; set; }
    /// <summary>The most bytes that the session may hold, or 0 for no limit.</summary>
    public ulong MemoryLimit { get; set; }
}
