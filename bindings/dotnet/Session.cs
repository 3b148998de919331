// Making and running a session. Session.Tensors.cs has its inputs and outputs.
using System;
using System.Threading;
using Turn = Thimble.SessionHandle.Turn;

namespace Thimble;

/// <summary>The buffers and state for running one model. It serves one thread at a time.</summary>
public sealed partial class Session : IDisposable
{
    private readonly SessionHandle handle;
    private readonly Ports inputs;
    private readonly Ports outputs;
    // False once the memory that an input was read from, or an output written to, has been given back.
    private readonly bool[] isInputSet;
    private readonly bool[] isOutputReadable;
    private volatile bool isRunning;

    public Session(Model model, SessionOptions? options = null)
    {
        if (model == null) throw new ArgumentNullException(nameof(model));
        handle = new SessionHandle(model, options ?? new SessionOptions());
        inputs = model.InputPorts;
        outputs = model.OutputPorts;
        isInputSet = new bool[model.Inputs.Count];
        isOutputReadable = new bool[model.Outputs.Count];
    }

    /// <summary>Works out the outputs' shapes without running, for those that do not depend on data.</summary>
    public void Plan()
    {
        using Turn turn = handle.TakeTurn();
        Begin();
        Native.Check(Native.thimble_session_plan(turn.Session));
    }

    public void Run()
    {
        using Turn turn = handle.TakeTurn();
        Run(turn, CancellationToken.None);
    }

    /// <exception cref="OperationCanceledException">The token was cancelled before the run ended.</exception>
    public void Run(CancellationToken cancellation)
    {
        using Turn turn = handle.TakeTurn();
        // Disposing it waits for Cancel, which therefore ends within the turn.
        using CancellationTokenRegistration registration = cancellation.Register(Cancel);
        try
        {
            Run(turn, cancellation);
        }
        catch (ThimbleException error) when (error.Code == ErrorCode.Cancelled && cancellation.IsCancellationRequested)
        {
            throw new OperationCanceledException(error.Message, error, cancellation);
        }
    }

    /// <summary>Returns variables and recurrent state to their first values.</summary>
    public void Reset()
    {
        using Turn turn = handle.TakeTurn();
        Native.Check(Native.thimble_session_reset(turn.Session));
    }

    /// <summary>May be called from any thread. A run that is under way ends first.</summary>
    public void Dispose() => handle.Dispose();

    /// <summary>Lets outputs go straight to where they will be read.</summary>
    partial void PrepareOutputs(Turn turn);

    private void Begin()
    {
        Array.Clear(isOutputReadable, 0, isOutputReadable.Length);
        int missing = Array.IndexOf(isInputSet, false);
        if (missing >= 0) throw ThimbleException.WrongCall($"input \"{inputs.Infos[missing].Name}\" is not set");
    }

    private void Run(Turn turn, CancellationToken cancellation)
    {
        Begin();
        isRunning = true;
        try
        {
            // Either the token is seen here, or Cancel sees isRunning.
            Interlocked.MemoryBarrier();
            cancellation.ThrowIfCancellationRequested();
            PrepareOutputs(turn);
            Native.Check(Native.thimble_session_run(turn.Session));
        }
        finally
        {
            isRunning = false;
        }
        for (int index = 0; index < isOutputReadable.Length; ++index) isOutputReadable[index] = true;
    }

    // The runtime ignores a cancel that comes just before its run starts, so one is not enough.
    private void Cancel()
    {
        for (var waiting = new SpinWait(); isRunning; waiting.SpinOnce())
        {
            Native.thimble_session_cancel(handle.DangerousGetHandle());
        }
    }
}
