"""Strings, hashes and regular expressions."""

import base64
import string
import unicodedata

import numpy as np
import pytest
import tensorflow as tf
from support.arrays import floats, ints
from support.command import CommandError

raw = tf.raw_ops
WORDS = [["Hello, World!", "", "  two  spaces "], ["héllo wörld 日本語 🙂", "a\tb\nc", "a,b,,c,"]]
BROKEN = [b"a\xffb\xe2\x82", b"\xf0\x9f\x99z\xed\xa0\x80", b"\x01\xc0\xaf\x1f", "ok é".encode()]


def characters(end):
    """Those that this Python knows. Later versions of Unicode assign more."""
    return [chr(code) for code in range(1, end) if unicodedata.category(chr(code)) not in {"Cn", "Cs"}]


def test_joining_and_splitting(cases):
    x = cases.feed(WORDS)
    flat = tf.reshape(x, [-1])
    cases.expect(tf.strings.join([x, "-", x], separator="<>"))
    for axis in [0, -1, [0, 1], [1, 0], None]:
        cases.expect(tf.strings.reduce_join(x, axis, separator="|", keepdims=axis == 0))
    cases.expect(tf.strings.unsorted_segment_join(x, cases.feed(np.int32([2, 2])), 3, separator="+"))
    cases.expect(tf.strings.unsorted_segment_join(x, cases.feed(np.int32([[1, 0, 1], [0, 3, 1]])), 4))
    for delimiter in ["", " ", " ,"]:
        cases.expect([raw.StringSplit(input=flat, delimiter=delimiter, skip_empty=skip) for skip in (False, True)])
    for separator in ["", ",", ", ", "  "]:
        cases.expect([raw.StringSplitV2(input=flat, sep=separator, maxsplit=most) for most in (-1, 1, 2)])
    cases.expect(tf.strings.strip(x))
    tokens = tf.strings.split(flat)
    for widths, options in [
        (2, {}),
        ([1, 3], {"pad_values": ("<", ">")}),
        ([4, 2], {"pad_values": "_", "padding_width": 1}),
        (3, {"preserve_short_sequences": True}),
        (6, {"preserve_short_sequences": True, "pad_values": "_", "padding_width": 1}),
    ]:
        cases.expect(tf.strings.ngrams(tokens, widths, separator="|", **options))
    cases.check()


def test_characters(cases):
    x, broken = cases.feed(WORDS), cases.feed(BROKEN)
    cases.expect([tf.strings.lower(x), tf.strings.upper(x)])
    for unit in ["BYTE", "UTF8_CHAR"]:
        cases.expect([tf.strings.length(x, unit), tf.strings.length(broken, unit)])
        cases.expect([tf.strings.substr(x, 0, size, unit) for size in (2, -1, 0)])
        positions = cases.feed(np.int64([[-3, 0, 4], [12, 5, -7]]))
        cases.expect(tf.strings.substr(x, positions, tf.ones_like(positions) * 4, unit))
        cases.expect(tf.strings.substr(x[1], [[0, 1, 2], [3, 2, 1]], [[2, 2, 2], [9, 1, 3]], unit))
    cases.expect([tf.io.encode_base64(text, pad) for pad in (False, True) for text in (x, broken)])
    coded = [base64.urlsafe_b64encode(b"\xfb\xff\xfea1z"[:size]) for size in range(7)]
    cases.expect(tf.io.decode_base64(cases.feed(coded + [text.rstrip(b"=") for text in coded])))
    blob = cases.feed([[b"abcdefgh12345678"], [b"\xff\x00\x81@ABCDEFGHIJKL"]])
    for dtype in [tf.uint8, tf.int8, tf.int16, tf.int64, tf.float32, tf.complex64]:
        cases.expect([tf.io.decode_raw(blob, dtype, little_endian=order) for order in (False, True)])
    cases.expect([tf.io.decode_raw(x, dtype, fixed_length=8) for dtype in (tf.uint8, tf.int32)])
    for errors in ["replace", "ignore"]:
        for controls in [False, True]:
            options = {"errors": errors, "replace_control_characters": controls, "input_encoding": "UTF-8"}
            cases.expect(raw.UnicodeDecodeWithOffsets(input=broken, replacement_char=63, **options))
            cases.expect(raw.UnicodeTranscode(input=broken, output_encoding="UTF-8", **options))
        codes = cases.feed(np.int32([65, 0xE9, 0x65E5, 0x1F642, 0xD800, 0x110000, 66]))
        cases.expect(
            raw.UnicodeEncode(
                input_values=codes, input_splits=np.int64([0, 3, 3, 7]), errors=errors, output_encoding="UTF-8"
            )
        )
    cases.expect(raw.UnicodeDecode(input=x, input_encoding="UTF-8", errors="strict", Tsplits=tf.int32))
    cases.check()


def test_unicode_letter_case(cases):
    sigmas = ["\u03a3", "A\u03a3", "\u03a3A", "A\u03a3A", "A.\u03a3. A\u0301\u03a3\u0301", "1\u03a3", "", "A"]
    for x in [cases.feed(sigmas), cases.feed(WORDS), cases.feed(""), cases.feed(characters(0x1F000))]:
        cases.expect([tf.strings.lower(x, "utf-8"), tf.strings.upper(x, "utf-8")])
    cases.check()


def test_unicode_categories(cases):
    known = characters(0x3400) + characters(0x110000)[::97]
    x = cases.feed(known)
    for name in [*"CLMNPSZ", *sorted({unicodedata.category(one) for one in known})]:
        cases.expect(tf.strings.regex_full_match(x, rf"\p{{{name}}}"))
    cases.check()


def test_regular_expressions(cases):
    x = cases.feed([*WORDS[0], *WORDS[1], "aaa", "ab12_AB-3.50e7", "line one\nline two\n", "x{2}abab[]"])
    patterns = [
        r"[!\"#$%&()\*\+,-\./:;<=>?@\[\\\]^_`{|}~\']",
        r"\s+", r"a*", r"a*?", r"(a|ab)(c|b12)?", r"^\w+", r"(?m)^l|o$", r"\bw|\Bo", r"[^\d\sa-f]+", r"(?i)AB|[h-k]",
        r"(?s).{3}", r".", r"(\d+)\.(\d{1,2})e?", r"(?:ab){2,}", r"[[:punct:][:upper:]]", r"[é日]|\x{1F642}|\x61", r"",
        r"\Q{2}\E|[]x]", r"(?U)l.+e", r"(?P<name>l+)(o)?", r"(a+|b+)*", r"\D\S\W", r"(?s).*", r"(?i:h)ello.*|\z",
        r"\pP", r"[^\p{L}\p{Nd}]+", r"\P{Ll}\p{^Lu}", r"(?i)\p{So}|H", r"\p{Any}",
    ]  # fmt: skip
    for pattern in patterns:
        cases.expect([tf.strings.regex_replace(x, pattern, r"<\0\\>", everywhere) for everywhere in (False, True)])
        cases.expect(tf.strings.regex_full_match(x, pattern))
    cases.expect(tf.strings.regex_replace(x, tf.constant(r"(\w)(\d)?(\w)"), cases.feed(r"\3\2\1")))
    cases.expect(tf.strings.regex_full_match(x, tf.constant("a.*")))
    cases.check()


def test_numbers(cases):
    reals = [0, -0.0, 0.5, 1.5, 2.5, -1.25, 9.9999999, 123456.789, 1e-5, 0.0001, 999999.5, 3e38, 1e-30, np.inf, -np.inf]
    for dtype in [np.float32, np.float64]:
        x = cases.feed(np.concatenate([reals, floats(20) * 10.0 ** ints(20)]).astype(dtype))
        for precision in [-1, 0, 3, 20]:
            cases.expect(
                [tf.as_string(x, precision, **form) for form in ({}, {"scientific": True}, {"shortest": True})]
            )
        cases.expect([tf.as_string(x, 2, width=9, fill=fill) for fill in ("", "0", " ")])
    for dtype in [np.int8, np.int32, np.int64, np.uint64]:
        x = cases.feed(np.array([0, 7, 100, np.iinfo(dtype).min, np.iinfo(dtype).max], dtype))
        cases.expect([tf.as_string(x), tf.as_string(x, width=5, fill="0"), tf.as_string(x, width=4)])
    cases.expect(tf.as_string(cases.feed([True, False])))
    whole = cases.feed(["0", " 12 ", "-2147483648", "+7", "007"])
    cases.expect([tf.strings.to_number(whole, dtype) for dtype in (tf.int32, tf.int64, tf.float32)], tolerance=0)
    texts = cases.feed(["1.5", "-.25e2", "3.", "1E-7", "inf", "-Infinity", "nan", "0.1", "123456789.123456"])
    cases.expect([tf.strings.to_number(texts, dtype) for dtype in (tf.float32, tf.float64)], tolerance=0)
    cases.check()


def test_csv(cases):
    records = cases.feed([['1,2.5,"a,""b""\n",7', ",,,8"], ['"3", -1e2,"",9', '?,?,"""",0']])
    defaults = [np.int32([4]), np.float32(0.5), ["none"], np.int64([])]
    cases.expect(tf.io.decode_csv(records, defaults, na_value="?"))
    cases.expect(tf.io.decode_csv(records[0, 0], defaults[1:3], select_cols=[1, 2]))
    cases.expect(tf.io.decode_csv(cases.feed(['a"b;";1', ";x;2"]), [["c"], [""], [0.0]], ";", use_quote_delim=False))
    cases.check()
    for record, message in [
        ("a", "wrong number of fields"),
        ("a,b,c", "wrong number of fields"),
        ("a,", "required field"),
        ('a"b",c', "stray quote"),
        ('a,"b', "not closed"),
    ]:
        with pytest.raises(CommandError, match=message):
            cases.results(tf.io.decode_csv(cases.feed([record]), [[""], tf.constant([], tf.string)]))


def test_hashes(cases):
    letters = (string.printable * 3).encode() + "é日".encode() * 20
    x = cases.feed([letters[:size] for size in range(200)] + [letters[-size:] for size in range(1, 400, 7)])
    for buckets in [7, 2**63 - 1]:
        cases.expect(raw.StringToHashBucket(string_tensor=x, num_buckets=buckets))
        cases.expect(tf.strings.to_hash_bucket_fast(x, buckets))
        cases.expect(tf.strings.to_hash_bucket_strong(x, buckets, [123, 2**62 + 5]))
    cases.expect(
        [tf.fingerprint(data) for data in (x, cases.feed(WORDS), cases.feed(floats(3, 2, 5)), cases.feed(ints(4)))]
    )
    cases.check()


@pytest.mark.parametrize(
    ("make", "text", "message"),
    [
        (lambda x: tf.strings.to_number(x, tf.int32), "2147483648", "cannot be read as int32"),
        (tf.strings.to_number, "1.5x", "cannot be read as float32"),
        (tf.io.decode_base64, "a+b/", "base64"),
        (lambda x: tf.strings.substr(x, 4, 1), "abc", "past the end"),
        (lambda x: tf.strings.regex_replace(x, r"\p{Greek}", ""), "a", r"a regular expression with \\p"),
        (lambda x: tf.strings.regex_replace(x, "(a", ""), "a", "not valid"),
    ],
)
def test_bad_text_is_an_error(cases, make, text, message):
    with pytest.raises(CommandError, match=message):
        cases.results([make(cases.feed([text]))])
