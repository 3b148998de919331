// Inputs and outputs, in the forms that every .NET has.
using System.Collections.Generic;
using System.Runtime.InteropServices;

static class TensorChecks
{
    public static void EveryTypePassesThrough()
    {
        using Session session = Start("types");
        var checks = new List<Action>();
        void Give<T>(string name, T value) where T : unmanaged
        {
            session.SetInput(name, new T[] { value, default });
            checks.Add(() => Same(session.CopyOutput<T>(name + "_twice"), value, default, value, default));
        }
        Give("float32", 1.5f);
        Give<ushort>("float16", 0x3e00);
        Give("float64", Math.PI);
        Give<ushort>("bfloat16", 0x3fc0);
        Give("int8", sbyte.MinValue);
        Give("int16", short.MinValue);
        Give("int32", int.MinValue);
        Give("int64", long.MinValue);
        Give("uint8", byte.MaxValue);
        Give("uint16", ushort.MaxValue);
        Give("uint32", uint.MaxValue);
        Give("uint64", ulong.MaxValue);
        Give("bool", true);
        Give("complex64", new Complex64(1, -2));
        session.SetInput("string", new[] { "é模", "" });
        Compact();
        session.Run();
        checks.ForEach(check => check());
        Same(session.CopyOutputStrings("string_twice"), "é模", "", "é模", "");

        session.SetInput("string", new[] { new byte[] { 255, 0 } });
        session.SetInput("int8", new sbyte[0]);
        session.Run();
        Same(session.CopyOutputByteStrings("string_twice").Select(text => BitConverter.ToString(text)),
            "FF-00", "FF-00");
        Same(session.CopyOutput<sbyte>("int8_twice"));
    }

    public static void ArraysAreLentNotCopied()
    {
        using Session session = Start("add_one");
        float[] x = [1, 2], y = [0, 0, -1];
        session.SetInput("x", x);
        session.BindOutput("y", y);
        x[0] = 10;
        session.Run();
        Same(y, 11, 3, -1);

        session.UnbindOutput("y");
        Refused("not known until a run", () => session.CopyOutput<float>("y"));
        session.SetInput("x", y);
        y[0] = 20;
        session.Run();
        Same(session.CopyOutput<float>("y"), 21, 4, 0);
        Same(y, 20, 3, -1);
    }

    public static void NativeMemoryCanBeLent()
    {
        using Session session = Start("dequantize");
        IntPtr x = Marshal.AllocHGlobal(4);
        Marshal.Copy(new byte[] { 3, 5, 7, 9 }, 0, x, 4);
        session.SetInput(0, x, 4);
        session.Plan();
        Same(session.GetOutputShape(0), 2, 2);
        session.Run();
        Marshal.FreeHGlobal(x);
        Same(session.CopyOutput<float>(0), 0, 1, 2, 3);
    }

    public static void AWrongCallIsRefusedAndDoesNoHarm()
    {
        using Session session = Start("dequantize");
        Refused("\"x\" is not set", session.Run);
        session.SetInput(0, new sbyte[] { 3, 5 });
        Refused("not known until a run", () => session.CopyOutput<float>(0));
        Refused("holds Int8, not System.Single", () => session.SetInput(0, new float[2]));
        Refused("holds Int8, not System.String", () => session.SetInput(0, new[] { "a", "b" }));
        Refused("the shape is", () => session.SetInput(0, new sbyte[3], 1, 3));
        Refused("takes 4 bytes, but 2 are given", () => session.SetInput(0, new sbyte[2], 2, 2));
        Refused("input \"x\"", () => session.SetInput(0, new sbyte[2], (1L << 32) + 1, 2));
        Refused("no input \"z\"", () => session.SetInput("z", new sbyte[2]));
        Refused("no input -1", () => session.SetInput(-1, new sbyte[2]));
        session.BindOutput(0, new float[0]);
        Refused("its buffer has 0", session.Run);
        session.UnbindOutput(0);
        Compact();
        session.Run();
        Refused("holds Float32, not System.Int32", () => session.CopyOutput<int>(0));
        Same(session.CopyOutput<float>(0), 0, 1);
    }

    public static void ShapesMayDependOnData()
    {
        using Session session = Start("nonzero");
        session.SetInput(0, new float[] { 1, 0, 1 });
        session.Run();
        Same(session.GetOutputShape(0), 2, 1);
        Same(session.CopyOutput<long>(0), 0, 2);
    }

    public static void StateLastsUntilItIsReset()
    {
        using Session session = Start("counter");
        session.SetInput(0, new float[] { 2 });
        session.Run();
        session.Run();
        Same(session.CopyOutput<float>(0), 4);
        session.Reset();
        session.Run();
        Same(session.CopyOutput<float>(0), 2);
    }
}
