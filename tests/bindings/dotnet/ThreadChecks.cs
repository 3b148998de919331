// What the collector and other threads may do during a run.
using System.Threading;
using System.Threading.Tasks;

static class ThreadChecks
{
    public static void BuffersStayPutWhileTheCollectorCompacts()
    {
        using Session session = Start("add_one");
        using var stop = new CancellationTokenSource();
        int collections = 0;
        Task collector = Task.Run(() =>
        {
            for (; !stop.IsCancellationRequested; Thread.Sleep(1))
            {
                Compact();
                Interlocked.Increment(ref collections);
            }
        });
        bool isRight = true;
        for (int run = 0; isRight && (run < 10_000 || Volatile.Read(ref collections) < 100); ++run)
        {
            // With garbage below them, the arrays would move if they could.
            GC.KeepAlive(new byte[1000]);
            float value = run % 10_000;
            float[] y = new float[512];
            session.SetInput(0, Enumerable.Repeat(value, y.Length).ToArray());
            if (run % 2 == 0) session.BindOutput(0, y);
            else session.UnbindOutput(0);
            session.Run();
            if (run % 2 != 0) y = session.CopyOutput<float>(0);
            isRight = Array.TrueForAll(y, element => element == value + 1);
        }
        stop.Cancel();
        collector.Wait();
        Require(isRight, "one is added");
    }

    public static void DisposeMayComeAtAnyMoment()
    {
        for (int round = 0; round < 50; ++round)
        {
            Session session = Start("add_one", new() { Threads = 2 });
            using var hasRun = new ManualResetEventSlim();
            Task runner = Task.Run(() => Throws<ObjectDisposedException>(() =>
            {
                for (var x = new float[50_000]; ; hasRun.Set())
                {
                    session.SetInput(0, x);
                    session.Run();
                    Require(Array.TrueForAll(session.CopyOutput<float>(0), y => y == 1), "one is added");
                }
            }));
            hasRun.Wait();
            Thread.SpinWait(100 * round);
            session.Dispose();
            runner.Wait();
        }
    }

    public static void ADisposedSessionsRunGoesOnUntilItIsCancelled()
    {
        Session session = Start("endless");
        session.SetInput(0, new float[] { 1 });
        using var cancellation = new CancellationTokenSource();
        Task runner = Task.Run(() => Throws<OperationCanceledException>(() =>
        {
            while (IsBusy(() => session.Run(cancellation.Token))) Thread.Yield();
        }));
        while (!IsBusy(session.Reset)) Thread.Sleep(1);
        session.Dispose();
        Compact();
        Require(!runner.Wait(50), "the run goes on");
        cancellation.Cancel();
        runner.Wait();
        Throws<ObjectDisposedException>(session.Run);
    }

    public static void NoCancellationIsMissed()
    {
        using Session session = Start("endless");
        float[] x = [1];
        session.SetInput(0, x);
        for (int round = 0; round < 200; ++round)
        {
            using var cancellation = new CancellationTokenSource();
            Task canceller = Task.Run(() => cancellation.Cancel());
            Throws<OperationCanceledException>(() => session.Run(cancellation.Token));
            canceller.Wait();
        }
        x[0] = 0;
        session.Run();
        Same(session.CopyOutput<float>(0), 0);
    }

    public static void ArraysAreLetGoOfWhenReplacedOrForgotten()
    {
        var lent = new WeakReference[100];
        for (int place = 0; place < lent.Length; place += 2)
        {
            Session neverDisposed = Start("add_one");
            float[] first = [1], second = [2];
            neverDisposed.SetInput(0, first);
            neverDisposed.SetInput(0, second);
            (lent[place], lent[place + 1]) = (new WeakReference(first), new WeakReference(second));
        }
        Compact();
        Compact();
        // Mono takes any word on a stack for a reference, so a few may stay. A leak would keep 50.
        Require(lent.Count(array => array.IsAlive) < 10, "they are collected");
    }

    static bool IsBusy(Action call)
    {
        try
        {
            call();
            return false;
        }
        catch (ThimbleException error) when (error.Message.Contains("in use by another call"))
        {
            return true;
        }
    }
}
