using System;
using System.Collections.Generic;

namespace Thimble;

public enum TensorType
{
    Float32,
    /// <summary>Elements are Half, or their bits as ushort.</summary>
    Float16,
    Float64,
    /// <summary>Elements are their bits, as ushort.</summary>
    BFloat16,
    Int8,
    Int16,
    Int32,
    Int64,
    UInt8,
    UInt16,
    UInt32,
    UInt64,
    Bool,
    Complex64,
    /// <summary>Elements are any bytes, and may be given and read as UTF-8 text.</summary>
    String,
}

public readonly struct Complex64(float real, float imaginary)
{
    public float Real { get; } = real;
    public float Imaginary { get; } = imaginary;
}

internal static class Elements
{
    private static readonly Dictionary<Type, TensorType> Types = new()
    {
        [typeof(float)] = TensorType.Float32,
#if NET
        [typeof(Half)] = TensorType.Float16,
#endif
        [typeof(double)] = TensorType.Float64,
        [typeof(sbyte)] = TensorType.Int8,
        [typeof(short)] = TensorType.Int16,
        [typeof(int)] = TensorType.Int32,
        [typeof(long)] = TensorType.Int64,
        [typeof(byte)] = TensorType.UInt8,
        [typeof(ushort)] = TensorType.UInt16,
        [typeof(uint)] = TensorType.UInt32,
        [typeof(ulong)] = TensorType.UInt64,
        [typeof(bool)] = TensorType.Bool,
        [typeof(Complex64)] = TensorType.Complex64,
    };

    /// <summary>Throws unless T is how this port's elements are held.</summary>
    public static void Require<T>(TensorInfo port)
    {
        bool areBits = typeof(T) == typeof(ushort) && port.Type is TensorType.Float16 or TensorType.BFloat16;
        if (Known<T>.Type != port.Type && !areBits) throw Mismatch(port, typeof(T));
    }

    public static void RequireStrings(TensorInfo port)
    {
        if (port.Type != TensorType.String) throw Mismatch(port, typeof(string));
    }

    private static ThimbleException Mismatch(TensorInfo port, Type given) =>
        ThimbleException.WrongCall($"\"{port.Name}\" holds {port.Type}, not {given}");

    private static class Known<T>
    {
        public static readonly TensorType? Type = Types.TryGetValue(typeof(T), out TensorType type) ? type : null;
    }
}
