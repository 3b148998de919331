// A session's inputs and outputs, in the forms that every .NET has.
using System;
using System.Text;
using Turn = Thimble.SessionHandle.Turn;

namespace Thimble;

public sealed unsafe partial class Session
{
    /// <summary>
    /// Lends the array, which each run reads anew until the input is set again. It is pinned until then. The shape may
    /// be left out if the model declares it, or all of it but one dimension.
    /// </summary>
    public void SetInput<T>(Port input, T[] elements, params long[] shape) where T : unmanaged
    {
        using Turn turn = handle.TakeTurn();
        Lend(turn, IndexFor<T>(inputs, input), Pin.Of(elements), shape);
    }

    /// <summary>Lends native memory, which must stay valid for as long as runs read it.</summary>
    public void SetInput(Port input, IntPtr data, long bytes, params long[] shape)
    {
        using Turn turn = handle.TakeTurn();
        Lend(turn, inputs.IndexOf(input), new Pin((void*)data, checked((nuint)bytes)), shape);
    }

    /// <summary>Gives a string input a copy of these, in UTF-8.</summary>
    public void SetInput(Port input, string[] strings, params long[] shape) =>
        SetInput(input, Array.ConvertAll(strings, Encoding.UTF8.GetBytes), shape);

    /// <summary>Gives a string input a copy of these, which may be any bytes.</summary>
    public void SetInput(Port input, byte[][] strings, params long[] shape)
    {
        if (strings == null) throw new ArgumentNullException(nameof(strings));
        using Turn turn = handle.TakeTurn();
        Lend(turn, IndexForStrings(inputs, input), Pin.Of(strings), shape);
    }

    /// <summary>Has later runs write the output to this array, which is pinned. They fail if it is too small.</summary>
    public void BindOutput<T>(Port output, T[] elements) where T : unmanaged
    {
        using Turn turn = handle.TakeTurn();
        Bind(turn, IndexFor<T>(outputs, output), Pin.Of(elements));
    }

    public void UnbindOutput(Port output)
    {
        using Turn turn = handle.TakeTurn();
        Bind(turn, outputs.IndexOf(output), null);
    }

    /// <summary>As the last Run or Plan found it.</summary>
    public long[] GetOutputShape(Port output)
    {
        using Turn turn = handle.TakeTurn();
        Native.Tensor tensor = Describe(turn, outputs.IndexOf(output));
        return Native.Copy<long>(tensor.Dims, (nuint)tensor.Rank * sizeof(long));
    }

    /// <summary>The output's elements, in a new array.</summary>
    public T[] CopyOutput<T>(Port output) where T : unmanaged
    {
        using Turn turn = handle.TakeTurn();
        Native.Tensor tensor = Result(turn, IndexFor<T>(outputs, output));
        return Native.Copy<T>(tensor.Data, tensor.Bytes);
    }

    /// <summary>A string output's elements, read as UTF-8.</summary>
    public string[] CopyOutputStrings(Port output) =>
        Array.ConvertAll(CopyOutputByteStrings(output), Encoding.UTF8.GetString);

    /// <summary>A string output's elements, byte for byte.</summary>
    public byte[][] CopyOutputByteStrings(Port output)
    {
        using Turn turn = handle.TakeTurn();
        Native.Tensor tensor = Result(turn, IndexForStrings(outputs, output));
        return Array.ConvertAll(Native.Copy<Native.Text>(tensor.Data, tensor.Bytes),
            text => Native.Copy<byte>(text.Data, text.Size));
    }

    private static int IndexFor<T>(Ports ports, Port port)
    {
        int index = ports.IndexOf(port);
        Elements.Require<T>(ports.Infos[index]);
        return index;
    }

    private static int IndexForStrings(Ports ports, Port port)
    {
        int index = ports.IndexOf(port);
        Elements.RequireStrings(ports.Infos[index]);
        return index;
    }

    private void Lend(Turn turn, int index, Pin pin, long[]? shape)
    {
        try
        {
            TensorInfo info = inputs.Infos[index];
            if (shape == null || shape.Length == 0)
            {
                shape = info.ShapeFor((long)(pin.Bytes / Native.thimble_type_size(info.Type)));
            }
            fixed (long* dims = shape)
            {
                var tensor = new Native.Tensor
                {
                    Type = info.Type,
                    Rank = shape.Length,
                    Dims = dims,
                    Data = pin.Data,
                    Bytes = pin.Bytes,
                };
                Native.Check(Native.thimble_session_set_input(turn.Session, (nuint)index, &tensor));
            }
            (handle.Inputs[index], pin) = (pin, handle.Inputs[index]);
            isInputSet[index] = true;
        }
        finally
        {
            // The old one, or after a failure the new.
            pin.Release();
        }
    }

    // Null unbinds.
    private void Bind(Turn turn, int index, Pin? given)
    {
        // An empty span has no address, and must still be too small.
        Pin pin = given is { } empty && empty.Data == null ? new Pin((void*)sizeof(long), 0) : given ?? default;
        try
        {
            Native.Check(Native.thimble_session_bind_output(turn.Session, (nuint)index, pin.Data, pin.Bytes));
            (handle.Outputs[index], pin) = (pin, handle.Outputs[index]);
            if (pin.Data != null) isOutputReadable[index] = false;
        }
        finally
        {
            pin.Release();
        }
    }

    private static Native.Tensor Describe(Turn turn, int index)
    {
        Native.Tensor tensor;
        Native.Check(Native.thimble_session_output(turn.Session, (nuint)index, &tensor));
        return tensor;
    }

    private Native.Tensor Result(Turn turn, int index)
    {
        if (isOutputReadable[index]) return Describe(turn, index);
        throw ThimbleException.WrongCall($"output \"{outputs.Infos[index].Name}\" is not known until a run succeeds");
    }
}
