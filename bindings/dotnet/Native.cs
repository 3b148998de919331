// The C ABI, as thimble.h declares it.
using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Thimble;

internal static unsafe class Native
{
    private const string Library = "thimble";
    // 32-bit Windows would assume stdcall.
    private const CallingConvention C = CallingConvention.Cdecl;

    [UnmanagedFunctionPointer(C)]
    public delegate void LogCallback(IntPtr user, LogLevel level, byte* message);

    public struct Text
    {
        public byte* Data;
        public nuint Size;
    }

    public struct Tensor
    {
        public TensorType Type;
        public int Rank;
        public long* Dims;
        public void* Data;
        public nuint Bytes;
    }

    public struct TensorInfo
    {
        public nuint StructSize;
        public byte* Name;
        public TensorType Type;
        public int Rank;
        public long* Dims;
        public float Scale;
        public int ZeroPoint;
    }

    public struct ModelOptions
    {
        public nuint StructSize;
        public IntPtr Signature;
        public IntPtr Inputs;
        public nuint InputCount;
        public IntPtr Outputs;
        public nuint OutputCount;
        public IntPtr Log;
        public IntPtr LogUser;
    }

    public struct SessionOptions
    {
        public nuint StructSize;
        public IntPtr Backends;
        public int Threads;
        public IntPtr MaxIsa;
        public IntPtr BackendPath;
        public IntPtr CacheDir;
        public int Fp16;
        public int Tuning;
        public ulong MemoryLimit;
    }

    /// <summary>Throws a failed call's status, and frees it.</summary>
    public static void Check(IntPtr status)
    {
        if (status == IntPtr.Zero) return;
        var error = new ThimbleException(thimble_status_code(status), Decode(thimble_status_message(status)));
        thimble_status_free(status);
        throw error;
    }

    public static string Decode(byte* text)
    {
        int length = 0;
        while (text[length] != 0) ++length;
        return Encoding.UTF8.GetString(text, length);
    }

    public static T[] Copy<T>(void* data, nuint bytes) where T : unmanaged
    {
        var elements = new T[checked((int)(bytes / (nuint)sizeof(T)))];
        fixed (T* destination = elements) Buffer.MemoryCopy(data, destination, bytes, bytes);
        return elements;
    }

    [DllImport(Library, CallingConvention = C)]
    public static extern byte* thimble_version();
    [DllImport(Library, CallingConvention = C)]
    public static extern ErrorCode thimble_status_code(IntPtr status);
    [DllImport(Library, CallingConvention = C)]
    public static extern byte* thimble_status_message(IntPtr status);
    [DllImport(Library, CallingConvention = C)]
    public static extern void thimble_status_free(IntPtr status);
    [DllImport(Library, CallingConvention = C)]
    public static extern nuint thimble_type_size(TensorType type);
    [DllImport(Library, CallingConvention = C)]
    public static extern IntPtr thimble_embedded_model(IntPtr name, nuint* bytes);
    [DllImport(Library, CallingConvention = C)]
    public static extern IntPtr thimble_model_open(IntPtr path, ModelOptions* options, IntPtr* model);
    [DllImport(Library, CallingConvention = C)]
    public static extern IntPtr thimble_model_open_memory(
        IntPtr data, nuint bytes, ModelOptions* options, IntPtr* model);
    [DllImport(Library, CallingConvention = C)]
    public static extern void thimble_model_free(IntPtr model);
    [DllImport(Library, CallingConvention = C)]
    public static extern nuint thimble_model_input_count(ModelHandle model);
    [DllImport(Library, CallingConvention = C)]
    public static extern nuint thimble_model_output_count(ModelHandle model);
    [DllImport(Library, CallingConvention = C)]
    public static extern IntPtr thimble_model_input_info(ModelHandle model, nuint index, TensorInfo* info);
    [DllImport(Library, CallingConvention = C)]
    public static extern IntPtr thimble_model_output_info(ModelHandle model, nuint index, TensorInfo* info);
    [DllImport(Library, CallingConvention = C)]
    public static extern IntPtr thimble_model_find_input(ModelHandle model, IntPtr name, nuint* index);
    [DllImport(Library, CallingConvention = C)]
    public static extern IntPtr thimble_model_find_output(ModelHandle model, IntPtr name, nuint* index);
    [DllImport(Library, CallingConvention = C)]
    public static extern IntPtr thimble_session_create(ModelHandle model, SessionOptions* options, IntPtr* session);
    [DllImport(Library, CallingConvention = C)]
    public static extern void thimble_session_free(IntPtr session);
    [DllImport(Library, CallingConvention = C)]
    public static extern IntPtr thimble_session_set_input(IntPtr session, nuint index, Tensor* tensor);
    [DllImport(Library, CallingConvention = C)]
    public static extern IntPtr thimble_session_bind_output(IntPtr session, nuint index, void* data, nuint bytes);
    [DllImport(Library, CallingConvention = C)]
    public static extern IntPtr thimble_session_plan(IntPtr session);
    [DllImport(Library, CallingConvention = C)]
    public static extern IntPtr thimble_session_run(IntPtr session);
    [DllImport(Library, CallingConvention = C)]
    public static extern IntPtr thimble_session_output(IntPtr session, nuint index, Tensor* tensor);
    [DllImport(Library, CallingConvention = C)]
    public static extern void thimble_session_cancel(IntPtr session);
    [DllImport(Library, CallingConvention = C)]
    public static extern IntPtr thimble_session_reset(IntPtr session);
}
