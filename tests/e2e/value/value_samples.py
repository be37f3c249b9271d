"""Random values, good and bad, in the spellings that pgchute shares with PostgreSQL. Each function
takes a random.Random."""

import struct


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
