using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;

namespace Thimble;

/// <summary>Native copies of text and bytes, which are freed together.</summary>
internal sealed class Allocations : IDisposable
{
    private const int Alignment = 64;
    private readonly List<IntPtr> blocks = new();

    public unsafe IntPtr Bytes(byte[] bytes)
    {
        IntPtr block = Marshal.AllocHGlobal((nint)bytes.Length + Alignment);
        blocks.Add(block);
        IntPtr aligned = (IntPtr)(void*)(((nuint)(void*)block + Alignment - 1) / Alignment * Alignment);
        Marshal.Copy(bytes, 0, aligned, bytes.Length);
        return aligned;
    }

    /// <summary>In UTF-8, whatever the code page. Null gives a null pointer.</summary>
    public IntPtr Text(string? text)
    {
        if (text == null) return IntPtr.Zero;
        if (text.Contains('\0')) throw ThimbleException.WrongCall("a name or path cannot hold a NUL character");
        return Bytes(Encoding.UTF8.GetBytes(text + '\0'));
    }

    public IntPtr Texts(IEnumerable<string> texts)
    {
        IntPtr[] pointers = texts.Select(Text).ToArray();
        IntPtr table = Bytes(new byte[pointers.Length * IntPtr.Size]);
        Marshal.Copy(pointers, 0, table, pointers.Length);
        return table;
    }

    public void Dispose()
    {
        blocks.ForEach(Marshal.FreeHGlobal);
        blocks.Clear();
    }
}
