using System;
using System.Runtime.InteropServices;

namespace Thimble;

/// <summary>Memory that the collector may neither move nor free while the runtime has its address.</summary>
internal unsafe struct Pin
{
    private GCHandle array;
#if NET
    private System.Buffers.MemoryHandle memory;
#endif

    /// <summary>For memory that something else keeps in place.</summary>
    public Pin(void* data, nuint bytes)
    {
        Data = data;
        Bytes = bytes;
    }

    public void* Data { get; }
    public nuint Bytes { get; }

    public static Pin Of<T>(T[] elements) where T : unmanaged
    {
        if (elements == null) throw new ArgumentNullException(nameof(elements));
        GCHandle pinned = GCHandle.Alloc(elements, GCHandleType.Pinned);
        return new Pin((void*)pinned.AddrOfPinnedObject(), BytesOf<T>(elements.Length)) { array = pinned };
    }

#if NET
    public static Pin Of<T>(ReadOnlyMemory<T> elements) where T : unmanaged
    {
        System.Buffers.MemoryHandle pinned = elements.Pin();
        return new Pin(pinned.Pointer, BytesOf<T>(elements.Length)) { memory = pinned };
    }
#endif

    /// <summary>A table of the strings, followed by their bytes.</summary>
    public static Pin Of(byte[][] strings)
    {
        int tableBytes = checked(strings.Length * sizeof(Native.Text));
        int total = tableBytes;
        foreach (byte[] text in strings)
        {
            total = checked(total + (text ?? throw new ArgumentNullException(nameof(strings))).Length);
        }
        var block = new byte[total];
        Pin pin = Of(block);
        var entry = (Native.Text*)pin.Data;
        int offset = tableBytes;
        foreach (byte[] text in strings)
        {
            text.CopyTo(block, offset);
            *entry++ = new Native.Text { Data = (byte*)pin.Data + offset, Size = (nuint)text.Length };
            offset += text.Length;
        }
        return new Pin(pin.Data, (nuint)tableBytes) { array = pin.array };
    }

    public static nuint BytesOf<T>(int count) where T : unmanaged => (nuint)count * (nuint)sizeof(T);

    public void Release()
    {
        if (array.IsAllocated) array.Free();
#if NET
        memory.Dispose();
#endif
        this = default;
    }
}
