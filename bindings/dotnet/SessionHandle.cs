using System;
using System.Runtime.InteropServices;
using System.Threading;

namespace Thimble;

/// <summary>A native session, and the memory that is lent to it. Nothing is freed or unpinned during a call.</summary>
internal sealed unsafe class SessionHandle : SafeHandle
{
    private readonly ModelHandle model;
    private int isBusy;

    public SessionHandle(Model source, SessionOptions options) : base(IntPtr.Zero, ownsHandle: true)
    {
        model = source.Handle;
        Inputs = new Pin[source.Inputs.Count];
        Outputs = new Pin[source.Outputs.Count];
        bool holdsModel = false;
        try
        {
            model.DangerousAddRef(ref holdsModel);
            SetHandle(Create(model, options));
        }
        catch
        {
            if (holdsModel) model.DangerousRelease();
            throw;
        }
    }

    public Pin[] Inputs { get; }
    public Pin[] Outputs { get; }
    public override bool IsInvalid => handle == IntPtr.Zero;

    /// <summary>Keeps out other threads, and puts off any Dispose, until the Turn is disposed.</summary>
    public Turn TakeTurn()
    {
        bool isHeld = false;
        DangerousAddRef(ref isHeld);
        if (Interlocked.Exchange(ref isBusy, 1) == 0) return new Turn(this);
        DangerousRelease();
        throw ThimbleException.WrongCall("the session is in use by another call. Give each thread its own");
    }

    protected override bool ReleaseHandle()
    {
        Native.thimble_session_free(handle);
        for (int index = 0; index < Inputs.Length; ++index) Inputs[index].Release();
        for (int index = 0; index < Outputs.Length; ++index) Outputs[index].Release();
        model.DangerousRelease();
        return true;
    }

    private static IntPtr Create(ModelHandle model, SessionOptions options)
    {
        using var allocations = new Allocations();
        var given = new Native.SessionOptions
        {
            StructSize = (nuint)sizeof(Native.SessionOptions),
            Backends = allocations.Text(options.Backends),
            Threads = options.Threads,
            MaxIsa = allocations.Text(options.MaxIsa),
            BackendPath = allocations.Text(options.BackendPath),
            CacheDir = allocations.Text(options.CacheDir),
            Fp16 = options.Fp16 ? 1 : 0,
            Tuning = options.Tuning,
            MemoryLimit = options.MemoryLimit,
        };
        IntPtr session;
        Native.Check(Native.thimble_session_create(model, &given, &session));
        return session;
    }

    public readonly struct Turn(SessionHandle owner) : IDisposable
    {
        public IntPtr Session => owner.handle;

        public void Dispose()
        {
            Volatile.Write(ref owner.isBusy, 0);
            owner.DangerousRelease();
        }
    }
}
