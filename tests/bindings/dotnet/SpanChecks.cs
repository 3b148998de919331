// Spans and memories, which netstandard2.0 lacks.
static class SpanChecks
{
    public static void PartsOfArraysCanBeLent()
    {
        using Session session = Start("add_one");
        float[] x = [1, 2, 3], y = [0, 0, 0];
        session.SetInput(0, x.AsMemory(1));
        session.BindOutput(0, y.AsMemory(1));
        Compact();
        session.Run();
        Same(y, 0, 3, 4);
        Same(session.GetOutput<float>(0).ToArray(), 3, 4);
    }

    public static void ARunOnSpansLeavesABindingInPlace()
    {
        using Session session = Start("add_one");
        float[] bound = [0], other = [0];
        session.BindOutput(0, bound);
        session.Run<float, float>([1], other, 1);
        session.SetInput(0, new float[] { 5 });
        Compact();
        session.Run();
        Same(other, 2);
        Same(bound, 6);
    }

    public static void HalfIsFloat16()
    {
        using Session session = Start("types");
        session.SetInput("float16", new[] { Half.One });
        Refused("holds BFloat16", () => session.SetInput("bfloat16", new[] { Half.One }));
    }

    public static void SpansOnTheStackAreNotKept()
    {
        using Session session = Start("add_one");
        Span<float> y = stackalloc float[3];
        Require(session.Run<float, float>([1, 2], y) == 2, "two are written");
        Same(y.ToArray(), 2, 3, 0);
        Refused("not known until a run", () => session.GetOutput<float>(0));
        Refused("\"x\" is not set", session.Run);
        Refused("its buffer has 0", () => session.Run<float, float>([1, 2], []));
    }

    public static void AnOutputSpanOutlastsItsSession()
    {
        foreach (string name in new[] { "add_one", "counter" })
        {
            Session session = Start(name);
            session.SetInput(0, new float[] { name == "counter" ? 2 : 1 });
            session.Run();
            ReadOnlySpan<float> y = session.GetOutput<float>(0);
            session.Dispose();
            session = null;
            Compact();
            for (int filler = 0; filler < 100; ++filler) GC.AllocateArray<long>(64, pinned: true).AsSpan().Fill(-1);
            Same(y.ToArray(), 2);
        }
    }

    public static void AnOutputMayGrowAndShrink()
    {
        using Session fixedSize = Start("add_one"), byData = Start("nonzero");
        foreach (int count in new[] { 3, 0, 5000, 2 })
        {
            float[] ones = Enumerable.Repeat(1f, count).ToArray();
            fixedSize.SetInput(0, ones);
            byData.SetInput(0, ones);
            fixedSize.Run();
            byData.Run();
            Same(fixedSize.GetOutput<float>(0).ToArray(), ones.Select(one => one + 1).ToArray());
            Same(byData.GetOutput<long>(0).ToArray(), Enumerable.Range(0, count).Select(at => (long)at).ToArray());
        }
    }

    public static void ALargeCallAllocatesNextToNothing()
    {
        using Session session = Start("add_one");
        var x = new float[1 << 20];
        long Call()
        {
            long before = GC.GetAllocatedBytesForCurrentThread();
            session.SetInput(0, x, x.Length);
            session.Run();
            Require(session.GetOutput<float>(0)[^1] == 1, "one is added");
            return GC.GetAllocatedBytesForCurrentThread() - before;
        }
        Call();
        Require(Call() < 100, "a second call reuses the first's memory");
    }
}
