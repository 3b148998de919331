// Opening models, options, errors and disposal.
using System.Collections.Generic;
using System.IO;

static class ModelChecks
{
    public static void PortsAreDescribed()
    {
        using var model = new Model(PathOf("dequantize.thimble"));
        TensorInfo x = model.Inputs.Single();
        Require((x.Name, x.Type, x.Scale, x.ZeroPoint) == ("x", TensorType.Int8, 0.5f, 3), "x is quantized");
        Same(x.Shape, -1, 2);
        Require(Version.TryParse(Model.RuntimeVersion, out _), "there is a version");
    }

    public static void OutputsCanBeChosen()
    {
        using var model = new Model(PathOf("types.thimble"), new() { Outputs = ["bool_twice", "int8_twice"] });
        Same(model.Outputs.Select(output => output.Name), "bool_twice", "int8_twice");
    }

    public static void ModelsOpenFromMemory()
    {
        byte[] contents = File.ReadAllBytes(PathOf("add_one.thimble"));
        using Model copied = Model.FromBytes(contents), embedded = Model.FromEmbedded("add_one");
        Array.Clear(contents, 0, contents.Length);
        foreach (Model model in new[] { copied, embedded })
        {
            using var session = new Session(model);
            session.SetInput(0, new float[] { 1 });
            session.Run();
            Same(session.CopyOutput<float>(0), 2);
        }
    }

    public static void ErrorsCarryTheRuntimesMessageAndCode()
    {
        Refused("模型 é", () => new Model(PathOf("absent")), ErrorCode.IOError);
        Refused("NUL", () => new Model(PathOf("add_one.thimble") + "\0.txt"));
        Refused("name none", () => new Model(PathOf("add_one.thimble"), new() { Signature = "other" }));
        Refused("--embed", () => Model.FromEmbedded("absent"));
        Refused("cut short", () => Model.FromBytes(File.ReadAllBytes(PathOf("types.thimble")).Take(99).ToArray()),
            ErrorCode.InvalidModel);
    }

    public static void SessionOptionsReachTheRuntime()
    {
        Refused("no backend \"abacus\"", () => Start("add_one", new() { Backends = "abacus" }));
        Refused("z80", () => Start("add_one", new() { MaxIsa = "z80" }));
        // It is the last field, and its upper half must arrive too.
        using Session roomy = Start("add_one", new() { MemoryLimit = (1UL << 32) + 1 });
        using Session cramped = Start("add_one", new() { MemoryLimit = 1 << 20 });
        roomy.SetInput(0, new float[1 << 20]);
        cramped.SetInput(0, new float[1 << 20]);
        roomy.Run();
        Refused("limit", cramped.Run, ErrorCode.OutOfMemory);
    }

    public static void APluginLoadsFromAFolderThatIsNotAscii()
    {
        using var model = Model.FromEmbedded("digits");
        using var session = new Session(model, new() { Backends = "Sample,cpu", BackendPath = Plugins });
        bool IsInk(int pixel) => pixel / 32 is >= 6 and < 26 && pixel % 32 is >= 15 and < 18;
        session.SetInput(0, Enumerable.Range(0, 32 * 32).Select(pixel => IsInk(pixel) ? 1f : 0f).ToArray());
        session.Run();
        Require(session.CopyOutput<float>(0)[1] > 0.5, "an upright stroke is a one");
    }

    public static void TheLogOutlastsCollectionsAndItsOwnFaults()
    {
        var messages = new List<string>();
        void Log(LogLevel level, string message)
        {
            messages.Add($"{level}: {message}");
            throw new InvalidOperationException();
        }
        using var model = new Model(PathOf("add_one.thimble"), new() { Log = Log });
        Compact();
        using var session = new Session(model, new() { Threads = 2 });
        Require(messages.Any(text => text.StartsWith("Info") && text.Contains("threads 2")), "a session is logged");
    }

    public static void UseAfterDisposeThrows()
    {
        var model = new Model(PathOf("add_one.thimble"));
        var session = new Session(model);
        model.Dispose();
        Throws<ObjectDisposedException>(() => new Session(model));
        session.SetInput("入力", new float[] { 1 });
        session.Run();
        Same(session.CopyOutput<float>("出力"), 2);
        session.Dispose();
        session.Dispose();
        Throws<ObjectDisposedException>(session.Run);
        Throws<ObjectDisposedException>(session.Reset);
        Throws<ObjectDisposedException>(() => session.SetInput(0, new float[1]));
        Throws<ObjectDisposedException>(() => session.CopyOutput<float>(0));
    }
}

// These need the whole library, rather than a tailored one.
static class WholeLibraryChecks
{
    public static void ExternalWeightsLoadFromAFolderThatIsNotAscii()
    {
        using var model = new Model(PathOf("external.onnx"));
        using var session = new Session(model);
        session.SetInput(0, new float[] { 1, 2 }, 2);
        session.Run();
        Same(session.CopyOutput<float>(0), 11, 22);
    }

    public static void AGpuKeepsItsProgramsInAFolderThatIsNotAscii()
    {
        using (Session session = Start("add_one", new() { Backends = "opencl", CacheDir = PathOf("缓存") }))
        {
            session.SetInput(0, new float[] { 1, 2 });
            session.Run();
            Same(session.CopyOutput<float>(0), 2, 3);
        }
        Require(Directory.GetFiles(PathOf("缓存")).Any(), "there is a cache");
    }
}
