// A session's inputs and outputs as spans. netstandard2.0 has none, and leaves this file out.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using Turn = Thimble.SessionHandle.Turn;

namespace Thimble;

public sealed unsafe partial class Session
{
    private Store[]? stores;
    private bool areSizesForeseeable = true;

    private Store[] Stores => stores ??= new Store[outputs.Infos.Count];

    /// <inheritdoc cref="SetInput{T}(Port, T[], long[])"/>
    public void SetInput<T>(Port input, ReadOnlyMemory<T> elements, params long[] shape) where T : unmanaged
    {
        using Turn turn = handle.TakeTurn();
        Lend(turn, IndexFor<T>(inputs, input), Pin.Of(elements), shape);
    }

    /// <inheritdoc cref="SetInput{T}(Port, T[], long[])"/>
    public void SetInput<T>(Port input, Memory<T> elements, params long[] shape) where T : unmanaged =>
        SetInput(input, (ReadOnlyMemory<T>)elements, shape);

    /// <inheritdoc cref="BindOutput{T}(Port, T[])"/>
    public void BindOutput<T>(Port output, Memory<T> elements) where T : unmanaged
    {
        using Turn turn = handle.TakeTurn();
        Bind(turn, IndexFor<T>(outputs, output), Pin.Of<T>(elements));
    }

    /// <summary>The output's elements, not copied. The next run may overwrite them; Dispose leaves them.</summary>
    public ReadOnlySpan<T> GetOutput<T>(Port output) where T : unmanaged
    {
        using Turn turn = handle.TakeTurn();
        int index = IndexFor<T>(outputs, output);
        Native.Tensor tensor = Result(turn, index);
        ref Store store = ref Stores[index];
        if (tensor.Data != store.Data)
        {
            store.Reserve(tensor.Bytes);
            Buffer.MemoryCopy(tensor.Data, store.Data, tensor.Bytes, tensor.Bytes);
        }
        // The collector sees that this points into the store's array, and keeps that.
        return MemoryMarshal.CreateReadOnlySpan(ref Unsafe.AsRef<T>(store.Data), CountOf<T>(tensor));
    }

    /// <summary>
    /// Runs from a span for input 0 to a span for output 0, and returns how many elements it wrote. It keeps neither,
    /// so they may be on the stack.
    /// </summary>
    public int Run<TInput, TOutput>(ReadOnlySpan<TInput> input, Span<TOutput> output, params long[] inputShape)
        where TInput : unmanaged
        where TOutput : unmanaged
    {
        using Turn turn = handle.TakeTurn();
        int source = IndexFor<TInput>(inputs, 0);
        int target = IndexFor<TOutput>(outputs, 0);
        fixed (TInput* inputData = input)
        fixed (TOutput* outputData = output)
        {
            // It stays pinned meanwhile.
            Pin bound = handle.Outputs[target];
            handle.Outputs[target] = default;
            try
            {
                Lend(turn, source, new Pin(inputData, Pin.BytesOf<TInput>(input.Length)), inputShape);
                Bind(turn, target, new Pin(outputData, Pin.BytesOf<TOutput>(output.Length)));
                Run(turn, CancellationToken.None);
                return CountOf<TOutput>(Result(turn, target));
            }
            finally
            {
                isInputSet[source] = false;
                Bind(turn, target, bound.Data == null ? null : bound);
            }
        }
    }

    private static int CountOf<T>(in Native.Tensor tensor) where T : unmanaged =>
        checked((int)(tensor.Bytes / (nuint)sizeof(T)));

    // Whether sizes are known before a run depends on the model alone.
    partial void PrepareOutputs(Turn turn)
    {
        if (!areSizesForeseeable) return;
        Native.Check(Native.thimble_session_plan(turn.Session));
        for (int index = 0; index < Stores.Length; ++index)
        {
            Native.Tensor tensor;
            IntPtr unknown = Native.thimble_session_output(turn.Session, (nuint)index, &tensor);
            if (unknown == IntPtr.Zero) continue;
            Native.thimble_status_free(unknown);
            areSizesForeseeable = false;
            return;
        }
        for (int index = 0; index < Stores.Length; ++index)
        {
            if (handle.Outputs[index].Data != null || outputs.Infos[index].Type == TensorType.String) continue;
            nuint bytes = Describe(turn, index).Bytes;
            Stores[index].Reserve(bytes);
            Native.Check(Native.thimble_session_bind_output(turn.Session, (nuint)index, Stores[index].Data, bytes));
        }
    }

    /// <summary>An output's place on the managed heap. A span over native memory could outlive it.</summary>
    private struct Store
    {
        private const int Alignment = 64;
        private long[]? words;
        private nuint capacity;

        public void* Data { get; private set; }

        public void Reserve(nuint bytes)
        {
            if (words != null && bytes <= capacity) return;
            words = GC.AllocateUninitializedArray<long>(checked((int)(bytes / sizeof(long))) + Alignment, pinned: true);
            capacity = bytes;
            Data = (void*)(((nuint)Unsafe.AsPointer(ref words[0]) + Alignment - 1) / Alignment * Alignment);
        }
    }
}
