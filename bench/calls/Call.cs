// A call from C#, timed as bench/topics/bindings.py says. Usage: Call MODEL ELEMENTS
using System;
using System.Diagnostics;
using System.Linq;
using Thimble;

const int Rounds = 200, Calls = 1000;

using var model = new Model(args[0]);
using var session = new Session(model);
var ones = new float[int.Parse(args[1])];
Array.Fill(ones, 1);

for (var warming = Stopwatch.StartNew(); warming.Elapsed.TotalSeconds < 1;) TimeRound();
Console.WriteLine(Enumerable.Range(0, Rounds).Min(_ => TimeRound()));

double TimeRound()
{
    long start = Stopwatch.GetTimestamp();
    float sum = 0;
    for (int call = 0; call < Calls; ++call)
    {
        session.SetInput(0, ones, ones.Length);
        session.Run();
        sum += session.GetOutput<float>(0)[0];
    }
    if (sum != 2 * Calls) throw new InvalidOperationException("the answer is wrong");
    return Stopwatch.GetElapsedTime(start).TotalNanoseconds / Calls;
}
