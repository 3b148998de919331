// Usage: Checks MODELS PLUGINS CLASS... Calls each public method of those classes. Test frameworks need a feed.
global using System;
global using System.Linq;
global using Thimble;
global using static Program;
using System.Collections.Generic;
using System.IO;
using System.Reflection;

static class Program
{
    static string models;

    public static string Plugins { get; private set; }

    public static string PathOf(string file) => Path.Combine(models, file);

    public static Session Start(string name, SessionOptions options = null)
    {
        using var model = new Model(PathOf(name + ".thimble"));
        return new Session(model, options);
    }

    public static void Require(bool condition, string what)
    {
        if (!condition) throw new Exception("it is not so that " + what);
    }

    public static void Same<T>(IEnumerable<T> found, params T[] expected) =>
        Require(found.SequenceEqual(expected), $"[{string.Join(", ", found)}] is [{string.Join(", ", expected)}]");

    public static T Throws<T>(Action action) where T : Exception
    {
        try
        {
            action();
        }
        catch (T error)
        {
            return error;
        }
        throw new Exception($"no {typeof(T).Name} was thrown");
    }

    public static void Refused(string message, Action action, ErrorCode code = ErrorCode.InvalidArgument)
    {
        ThimbleException error = Throws<ThimbleException>(action);
        Require(error.Code == code && error.Message.Contains(message), $"{error.Code}: {error.Message} says {message}");
    }

    public static void Compact()
    {
        GC.Collect(2, GCCollectionMode.Forced, blocking: true, compacting: true);
        GC.WaitForPendingFinalizers();
    }

    static int Main(string[] arguments)
    {
        (models, Plugins) = (arguments[0], arguments[1]);
        const BindingFlags Declared = BindingFlags.Public | BindingFlags.Static | BindingFlags.DeclaredOnly;
        MethodInfo[] checks = arguments.Skip(2).SelectMany(name => Type.GetType(name).GetMethods(Declared)).ToArray();
        int failed = 0;
        foreach (MethodInfo check in checks)
        {
            try
            {
                check.Invoke(null, null);
            }
            catch (TargetInvocationException error)
            {
                Console.WriteLine($"{check.Name}: {error.InnerException}");
                ++failed;
            }
        }
        Console.WriteLine($"{8 * IntPtr.Size}-bit: {checks.Length - failed} passed, {failed} failed");
        return failed;
    }
}
