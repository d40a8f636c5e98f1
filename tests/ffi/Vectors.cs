// Makes the calls that crates/xtask/src/bindings/ffi.rs lists, and prints each answer.

using System;
using System.IO;
using Bloomwire;

var filter = new Filter(1, 0.5);
foreach (var line in File.ReadLines(args[0]))
{
    try
    {
        Console.WriteLine(Call(line.Split(' ')).ToString()!.ToLowerInvariant());
    }
    catch (BloomwireException refusal)
    {
        Console.WriteLine(refusal.Code);
    }
}

static byte[] Bytes(string word) => Convert.FromHexString(word[1..]);
static long Integer(string high, string low) => long.Parse(high) << 32 | long.Parse(low);

object Call(string[] words)
{
    switch (words)
    {
        case ["insert", var key]: return filter.Insert(Bytes(key));
        case ["insert", var high, var low]: return filter.Insert(Integer(high, low));
        case ["contains", var key]: return filter.Contains(Bytes(key));
        case ["contains", var high, var low]: return filter.Contains(Integer(high, low));
        case ["write"]: return Convert.ToHexString(filter.ToBytes());
        case ["clear"]:
            filter.Clear();
            return true;
        default:
            filter = Filter.FromBytes(Bytes(words[1]), words.Length > 2 ? Bytes(words[2]) : null);
            return true;
    }
}
