"""Liu and Li's HowNet similarity in plain Python."""

from pathlib import Path

ALPHA, BETAS, GAMMA, DELTA, APART = 1.6, (0.5, 0.2, 0.17, 0.13), 0.2, 0.2, 20
SYMBOLS = "#%$*+&@?!~^"


class HowNet:
    def __init__(self, folder, encoding):
        rows = [line.split() for line in Path(folder, "WHOLE.DAT").read_text(encoding).splitlines()]
        self.parents = {row[0]: row[2] for row in rows}
        self.ids = {row[1]: row[0] for row in reversed(rows)}
        self.senses, self.order = {}, {}
        for line in Path(folder, "glossary.dat").read_text(encoding).splitlines():
            word, _, definition = (" ".join(field.split()) for field in line.split("\t"))
            self.senses.setdefault(word, []).append(definition)
            self.order.setdefault(definition, len(self.order))

    def __contains__(self, word):
        return word in self.senses

    def path(self, name):
        path = [self.ids[name]]
        while self.parents[path[-1]] != path[-1]:
            path.append(self.parents[path[-1]])
        return path

    def values(self, a, b):
        if a not in self.ids or b not in self.ids:
            return GAMMA if a in self.ids or b in self.ids else float(a == b)
        up_a, up_b = self.path(a), self.path(b)
        return ALPHA / (ALPHA + (len(set(up_a) ^ set(up_b)) if up_a[-1] == up_b[-1] else APART))

    def sets(self, a, b):
        a, b, size, total = list(a), list(b), max(len(a), len(b)), 0
        while a and b:
            x, y = max(((x, y) for x in a for y in b), key=lambda pair: self.values(*pair))
            total += self.values(x, y)
            a.remove(x)
            b.remove(y)
        return (total + DELTA * len(a + b)) / size

    def keyed(self, a, b):
        keys = a.keys() | b.keys()
        return sum(self.sets(a.get(key, ()), b.get(key, ())) for key in keys) / len(keys) if keys else 1

    def parts(self, definition):
        parts = [{}, {}, {}, {}]
        for term in filter(None, map(str.strip, definition.split(","))):
            if "=" in term:
                part, (key, value) = 2, term.split("=", 1)
            elif term[0] in SYMBOLS:
                part, key, value = 3, term[0], term.lstrip(SYMBOLS)
            else:
                part, key, value = bool(parts[0]), "", term
            parts[part].setdefault(key, []).append(value)
        return parts

    def definitions(self, a, b):
        a, b = sorted((a, b), key=self.order.get)
        if "{" in (a[0], b[0]):
            return self.sets(a.strip("{}").split(","), b.strip("{}").split(",")) if a[0] == b[0] else 0
        total, product = 0, 1
        for beta, x, y in zip(BETAS, self.parts(a), self.parts(b), strict=True):
            product *= self.keyed(x, y)
            total += beta * product
        return total

    def similarity(self, a, b):
        return max(self.definitions(x, y) for x in self.senses[a] for y in self.senses[b])
