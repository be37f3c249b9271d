"""Random values, good and bad, in the spellings that pgchute shares with PostgreSQL. Each function
takes a random.Random."""

import ipaddress
import struct
import textwrap


def digits(rng, count):
    alphabet = rng.choice(["0123456789", "0123456789", "09", "0", "9", "045"])
    return "".join(rng.choices(alphabet, k=count))


def dressed(rng, text):
    """Mostly as it is; sometimes padded, and sometimes spoiled."""
    roll = rng.random()
    if roll < 0.1:
        return f" {text}\t"
    if roll < 0.15:
        place = rng.randrange(len(text) + 1)
        return text[:place] + "§" + text[place:]
    return text


def sign(rng):
    return rng.choice(["", "", "-", "-", "+"])


def integer(rng):
    near_limit = str(2 ** rng.choice([15, 31, 63, 64]) + rng.randint(-2, 1))
    return dressed(rng, sign(rng) + rng.choice([near_limit, digits(rng, rng.randint(1, 21))]))


def decimal(rng):
    if rng.random() < 0.03:
        return rng.choice(["NaN", "nan", "Infinity", "-Infinity", "inf", "+inf", ".", "e5", "1e"])
    longest = rng.choice([3, 3, 8, 20, 60])
    text = digits(rng, rng.randint(0, longest)) + "." + digits(rng, rng.randint(0, longest))
    if rng.random() < 0.2:
        text = digits(rng, rng.randint(1, longest))
    if rng.random() < 0.2:
        text += rng.choice("eE") + sign(rng) + str(rng.randint(0, rng.choice([6, 50, 330])))
    return dressed(rng, sign(rng) + text)


def floating(rng):
    any_bits = repr(struct.unpack("d", rng.randbytes(8))[0])
    return rng.choice([decimal(rng), any_bits, repr(rng.random() * 10 ** rng.randint(-5, 9))])


def boolean(rng):
    word = rng.choice(["true", "false", "yes", "no", "on", "off", "1", "0", "10", "2", "maybe"])
    word = word[:rng.randint(1, len(word))]
    return dressed(rng, "".join(rng.choice([letter, letter.upper()]) for letter in word))


def text(rng):
    letters = "".join(rng.choices("ab ,\"'\\\té€😀", k=rng.choice([0, 1, 3, 4, 5, 6, 32, 33, 70])))
    return letters + " " * rng.choice([0, 0, 1, 4])


def day(rng):
    year = rng.choice([rng.randint(1, 9999), rng.randint(1890, 2110), rng.randint(1890, 2110),
                       rng.choice([0, 1999, 2000, 294276, 294277, 5874897, 5874898])])
    month = rng.choice([2, rng.randint(0, 13), rng.randint(1, 12)])
    return f"{year:04}-{month:02}-{rng.choice([rng.randint(0, 32), rng.randint(27, 31)]):02}"


def clock(rng):
    if rng.random() < 0.1:
        # With no space after it, PostgreSQL would take "pm-03" for the name of a zone.
        return f"{rng.randint(0, 13)}:{rng.randint(0, 59):02} {rng.choice(['AM', 'pm'])} "
    hour, minute, second = (rng.randint(0, 24), rng.randint(0, 60), rng.randint(0, 61))
    if rng.random() < 0.1:
        hour, minute, second = rng.choice([(23, 59, 59), (23, 59, 60), (24, 0, 0), (0, 0, 0)])
    fraction = rng.choice(["", "." + digits(rng, rng.randint(1, 9)), f".{digits(rng, 6)}5"])
    return f"{hour:02}:{minute:02}:{second:02}{fraction}"


def time(rng):
    return dressed(rng, clock(rng))


def ancient_or_infinite(rng):
    return rng.choice(["infinity", "-infinity", "4714-11-24 BC", "4714-11-23 BC", "0001-02-29 BC",
                       f"{rng.randint(1, 4800):04}-03-01 BC"])


def date(rng):
    return dressed(rng, day(rng) if rng.random() < 0.95 else ancient_or_infinite(rng))


def timestamp(rng, offset=""):
    if rng.random() < 0.1:
        return date(rng)
    return dressed(rng, f"{day(rng)}{rng.choice(' T')}{clock(rng)}{offset}")


def timestamptz(rng):
    hours = f"{rng.choice('+-')}{rng.randint(0, 16):02}"
    named = rng.choice("UTC GMT EST EDT CDT MST MDT PST PDT WET BST CET CEST EET EEST JST KST AEST "
                       "AEDT".split())
    return timestamp(rng, rng.choice(["", " Z", f" {named}", hours, f"{hours}:30", f" {hours}45",
                                      f"{hours}:15:20", f"{hours}:60"]))


def uuid(rng):
    hexadecimal = rng.choice([str.lower, str.upper])(rng.randbytes(16).hex())
    hyphens = rng.choice([{8, 12, 16, 20}, {8, 12, 16, 20}, set(), set(rng.sample(range(32), 1))])
    spelled = "".join("-" * (place in hyphens) + digit for place, digit in enumerate(hexadecimal))
    if rng.random() < 0.2:
        place = rng.randrange(len(spelled))
        spelled = spelled[:place] + rng.choice(["", *"/:@G`gé"]) + spelled[place + 1:]
    return rng.choice(["%s", "%s", "%s", "{%s}", "{%s"]) % spelled


def bytea(rng):
    escapes = ["a", " é", "\\\\", "\\000", "\\377", "\\101", "'", "\\400", "\\9"]
    pairs = rng.randbytes(rng.randint(0, 20)).hex()
    return rng.choice(["\\x" + pairs + rng.choice(["", " Ff", "g"]),
                       "b" + "".join(rng.choices(escapes, k=rng.randint(0, 4)))])


def json(rng):
    good = ['{"b": 1, "a": [1.50, null], "b": "é"}', " [ ] ", '"\\u00e9"', "1e3", "true"]
    return rng.choice(good if rng.random() < 0.95 else ["{", "'a'", '"\\u0000"'])


def mood(rng):
    return rng.choice(["sad", "ok", "très bien", " padded ", "OK", "sadder"])


def money(rng):
    return dressed(rng, f"{sign(rng)}{digits(rng, rng.choice([1, 4, 16, 17, 18]))}"
                        f".{digits(rng, rng.randint(1, 4))}")


def address(rng):
    def zeros_at_end(parts):
        kept = rng.randint(1, len(parts))
        return parts[:kept] + [0] * (len(parts) - kept)

    if rng.random() < 0.6:
        octets = zeros_at_end([rng.choice([10, 128, 224, rng.randint(0, 257)]) for _ in range(5)])
        text = ".".join(map(str, octets[:rng.choice([1, 2, 3, 4, 4, 4, 4, 5])]))
        prefixes = [8, 16, 24, 32, rng.randint(0, 33)]
    else:
        groups = zeros_at_end([rng.choice([0, 0xffff, rng.getrandbits(16)]) for _ in range(8)])
        full = ipaddress.IPv6Address(":".join(f"{group:x}" for group in groups))
        text = rng.choice([str(full), full.exploded.upper(), "::ffff:10.1.2.3", "::", "1::2::3"])
        prefixes = [64, 128, rng.randint(0, 129)]
    text += rng.choice(["", f"/{rng.choice(prefixes)}"])
    return dressed(rng, text).strip()


def mac(rng):
    size, mark = rng.choice([(2, ":"), (2, "-"), (4, "."), (4, "-"), (16, "")])
    hexadecimal = rng.choice([str.lower, str.upper])(rng.randbytes(rng.choice([6, 6, 8, 4])).hex())
    return dressed(rng, mark.join(textwrap.wrap(hexadecimal, size)))


UNITS = ["mil millennia", "c centuries", "dec decades", "y yrs year YEARS", "mon months", "w weeks",
         "d day days", "h hrs hours", "m min", "s secs second", "ms milliseconds", "us usec"]


def interval(rng):
    def quantity(signs=("", "", "-")):
        whole = rng.randint(0, rng.choice([9, 99, 99, 99_999, 3_000_000_000]))
        return f"{rng.choice(signs)}{whole}{rng.choice(['', '', '.' + digits(rng, 3)])}"

    def time_part():
        ending = rng.choice(["", f":{rng.randint(0, 61):02}", f":07.{digits(rng, 7)}", ".25"])
        return f"{sign(rng)}{rng.randint(0, 99)}:{rng.randint(0, 60):02}{ending}"

    def terms(units):
        chosen = [names for names in units if rng.random() < 0.25] or [units[-1]]
        return " ".join(f"{quantity()} {rng.choice(names.split())}" for names in chosen)

    def lettered(letters):
        return "".join(f"{rng.randint(-500, 500)}{rng.choice(['', '.5'])}{letter}"
                       for letter in letters if rng.random() < 0.5)

    if rng.random() < 0.2:
        return rng.choice([f"P1Y{lettered('MWD')}", f"P{lettered('YMD')}T1H{lettered('MS')}",
                           "P0001-02-03T04:05:06", "P00010203T040506", "P1X"])
    return dressed(rng, rng.choice([
        quantity(), time_part(), terms(UNITS), terms(UNITS[:10]), f"@ {terms(UNITS[:10])} ago",
        f"{terms(UNITS[:7])}{rng.choice(['', ','])} {time_part()}",
        f"{sign(rng)}{rng.randint(0, 99)} {time_part()}", f"{quantity()} {rng.randint(0, 30)}",
        f"{sign(rng)}{rng.randint(0, 99)}-{rng.randint(0, 12)}", f"2-3 {time_part()}",
        "1d2h30m", "1 day 2 days", "3 fortnights", "-infinity",
    ]))


def quoted(rng, text):
    """As an element, a bound or an attribute."""
    if rng.random() < 0.5 and text.strip() == text and not set(text) & set('{}()[],"\\'):
        return text or '""'
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def array_of(make):
    def nested(rng, lengths):
        if not lengths:
            return "NULL" if rng.random() < 0.1 else quoted(rng, make(rng))
        length = lengths[0] + (rng.random() < 0.02)
        return "{" + rng.choice([",", " , "]).join(nested(rng, lengths[1:])
                                                   for _ in range(length)) + "}"

    def array(rng):
        lengths = rng.choice([[0], [1], [1], [1], [2], [3], [2, 1], [1, 2, 1]])
        bounds = "".join(f"[-1:{length - 2}]" for length in lengths) + "="
        return (bounds if rng.random() < 0.1 else "") + nested(rng, lengths) + \
            rng.choices(["", "}", "x"], [30, 1, 1])[0]
    return array


def range_of(make):
    def bound(rng):
        return "" if rng.random() < 0.3 else quoted(rng, make(rng))

    def spelled(rng):
        ending = rng.choices(["]", ")", "", ")x"], [15, 15, 1, 1])[0]
        return "Empty" if rng.random() < 0.05 else \
            f"{rng.choice('[(')}{bound(rng)},{bound(rng)}{ending}"
    return spelled


def multirange_of(make):
    return lambda rng: "{" + ", ".join(range_of(make)(rng) for _ in range(rng.randint(0, 2))) + "}"


def composite_of(*makers):
    def spelled(rng):
        chosen = makers[:rng.choices([len(makers), 1], [20, 1])[0]]
        return "(" + ",".join(rng.choice(["", quoted(rng, make(rng))]) for make in chosen) + ")"
    return spelled
