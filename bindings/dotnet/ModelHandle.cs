using System;
using System.Runtime.InteropServices;

namespace Thimble;

/// <summary>A native model, and all that must outlast it. Each of its sessions holds a reference.</summary>
internal sealed unsafe class ModelHandle() : SafeHandle(IntPtr.Zero, ownsHandle: true)
{
    public delegate IntPtr Opener(Allocations allocations, Native.ModelOptions* options, IntPtr* model);

    private readonly Allocations allocations = new();
    private Native.LogCallback? log;

    public override bool IsInvalid => handle == IntPtr.Zero;

    public static ModelHandle Open(ModelOptions options, Opener open)
    {
        var made = new ModelHandle();
        try
        {
            Native.ModelOptions given = made.Translate(options);
            IntPtr model;
            Native.Check(open(made.allocations, &given, &model));
            made.SetHandle(model);
            return made;
        }
        catch
        {
            made.allocations.Dispose();
            throw;
        }
    }

    protected override bool ReleaseHandle()
    {
        Native.thimble_model_free(handle);
        allocations.Dispose();
        return true;
    }

    private Native.ModelOptions Translate(ModelOptions options)
    {
        if (options.Log is { } target) log = (_, level, message) => Forward(target, level, Native.Decode(message));
        return new Native.ModelOptions
        {
            StructSize = (nuint)sizeof(Native.ModelOptions),
            Signature = allocations.Text(options.Signature),
            Inputs = allocations.Texts(options.Inputs),
            InputCount = (nuint)options.Inputs.Count,
            Outputs = allocations.Texts(options.Outputs),
            OutputCount = (nuint)options.Outputs.Count,
            Log = log == null ? IntPtr.Zero : Marshal.GetFunctionPointerForDelegate(log),
            LogUser = IntPtr.Zero,
        };
    }

    private static void Forward(Action<LogLevel, string> target, LogLevel level, string message)
    {
        try
        {
            target(level, message);
        }
        catch (Exception)
        {
            // On its way through the runtime it would end the process.
        }
    }
}
