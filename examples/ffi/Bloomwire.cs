// Bloomwire for C#. P/Invoke knows no header, so the library is asked for the handle's size.

using System;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading;

namespace Bloomwire;

/// <summary>A refusal by the library.</summary>
public sealed class BloomwireException(string code, string message) : Exception(message)
{
    /// <summary>The name of the cause, such as "WRONG_SECRET".</summary>
    public string Code { get; } = code;
}

/// <summary>A filter. Each call takes a lock, so threads may share one.</summary>
public sealed class Filter : SafeHandle
{
    const string Library = "bloomwire";
    const int Absent = 0, SecretBytes = 16;

    // The usual encoder would write U+FFFD for a lone surrogate, and so make different strings one.
    static readonly UTF8Encoding Utf8 = new(false, throwOnInvalidBytes: true);
    readonly Lock turn = new();

    // A constructor that fails zeroes the handle, so it is always safe to free.
    Filter() : base(0, ownsHandle: true) => SetHandle(Marshal.AllocHGlobal((nint)bloomwire_size_of("bloomwire_filter")));

    /// <summary>An empty filter for this many keys at this false-positive rate.</summary>
    public Filter(ulong keys, double rate) : this() => Check(bloomwire_new(this, keys, rate));

    /// <summary>Checks a file and copies it. The secret is null for a filter that has none.</summary>
    public static Filter FromBytes(byte[] file, byte[]? secret = null)
    {
        ArgumentOutOfRangeException.ThrowIfNotEqual(secret?.Length ?? SecretBytes, SecretBytes, nameof(secret));
        var len = (nuint)file.Length;
        var filter = new Filter();
        Check(bloomwire_from_bytes(filter, file, len, secret));
        return filter;
    }

    /// <summary>Adds a key, and tells whether it was new.</summary>
    public bool Insert(byte[] key) => Call(() => bloomwire_insert(this, key, (nuint)key.Length)) == Absent;
    public bool Insert(long key) => Call(() => bloomwire_insert_u64(this, key)) == Absent;
    public bool Insert(string key) => Insert(Utf8.GetBytes(key));

    /// <summary>False if the key is certainly absent, and true if it may be present.</summary>
    public bool Contains(byte[] key) => Call(() => bloomwire_contains(this, key, (nuint)key.Length)) != Absent;
    public bool Contains(long key) => Call(() => bloomwire_contains_u64(this, key)) != Absent;
    public bool Contains(string key) => Contains(Utf8.GetBytes(key));

    public void Clear() => Call(() => bloomwire_clear(this));

    public byte[] ToBytes()
    {
        lock (turn)
        {
            var file = new byte[bloomwire_file_len(this)];
            Check(bloomwire_write(this, file, (nuint)file.Length));
            return file;
        }
    }

    public override bool IsInvalid => handle == 0;

    protected override bool ReleaseHandle()
    {
        bloomwire_free(handle);
        Marshal.FreeHGlobal(handle);
        return true;
    }

    int Call(Func<int> call)
    {
        lock (turn) return Check(call());
    }

    // Every status passes through here, so that no error can read as "absent".
    static int Check(int status) => status >= 0 ? status : throw new BloomwireException(
        Marshal.PtrToStringUTF8(bloomwire_status_name(status))!, Marshal.PtrToStringUTF8(bloomwire_strerror(status))!);

    [DllImport(Library)] static extern nuint bloomwire_size_of(string handle);
    [DllImport(Library)] static extern nint bloomwire_status_name(int status);
    [DllImport(Library)] static extern nint bloomwire_strerror(int status);
    [DllImport(Library)] static extern int bloomwire_new(Filter filter, ulong keys, double rate);
    [DllImport(Library)] static extern int bloomwire_from_bytes(Filter filter, byte[] file, nuint len, byte[]? secret);
    [DllImport(Library)] static extern int bloomwire_insert(Filter filter, byte[] key, nuint len);
    [DllImport(Library)] static extern int bloomwire_insert_u64(Filter filter, long key);
    [DllImport(Library)] static extern int bloomwire_contains(Filter filter, byte[] key, nuint len);
    [DllImport(Library)] static extern int bloomwire_contains_u64(Filter filter, long key);
    [DllImport(Library)] static extern int bloomwire_clear(Filter filter);
    [DllImport(Library)] static extern nuint bloomwire_file_len(Filter filter);
    [DllImport(Library)] static extern int bloomwire_write(Filter filter, [Out] byte[] buffer, nuint len);
    [DllImport(Library)] static extern void bloomwire_free(nint filter);
}
