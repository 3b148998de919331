using System;

namespace Thimble;

public enum ErrorCode
{
    /// <summary>A wrong call, or an input that the model cannot take.</summary>
    InvalidArgument = 1,
    /// <summary>A damaged or foreign file.</summary>
    InvalidModel = 2,
    /// <summary>A valid model that needs what this library lacks.</summary>
    Unsupported = 3,
    IOError = 4,
    OutOfMemory = 5,
    Internal = 6,
    Cancelled = 7,
}

/// <summary>A failure, with the runtime's message.</summary>
public sealed class ThimbleException(ErrorCode code, string message) : Exception(message)
{
    public ErrorCode Code { get; } = code;

    internal static ThimbleException WrongCall(string message) => new(ErrorCode.InvalidArgument, message);
}
