"""Negations and the words that they are about, by regular expressions over a list of words."""

import bisect
import itertools
import re

CLAUSE_BREAK = ","
DIRECT, TARGET, SCOPE = 1, 2, 4
NEGATORS = "不没未无非别勿莫甭否"

# Set phrases in which the character negates nothing.
_PHRASES = re.compile(
    "|".join(
        """不得不 不能不 不得已 不得了 不好意思 不一会 不知不觉 前所未有 史无前例 不由得 不经意 不锈钢
        不动产 不倒翁 不粘锅 不干胶 不耐烦 差不多 对不起 了不起 怪不得 恨不得 巴不得 忍不住 禁不住
        说不定 免不了 少不了 大不了 动不动 时不时 要不然 要不是 前不久 毫无疑问 无不 莫不 离不开
        缺一不可 不错 不赖 不小心 不留神 不见得 差点没 差点儿没 别忘了 别忘 不要忘 未成年 不过 不仅 不但
        不光 不单 不只 不止 不管 不论 不然 不久 不断 不停 不少 不禁 不妨 不愧 不料 不时 不惜 不已 不幸
        不朽 不客气 没关系 没问题 没想到 没准 淹没 埋没 沉没 吞没 出没 没收 没落 未来 未免 未婚夫 未婚妻
        无人驾驶 不良反应 无缘无故""".split()
        + ["有没" + word for word in "和 跟 与 什么 人 有人 类似 像 好 办法 可能 必要 谁 哪".split()]
    )
)
# 无, 非, 别 and 莫 are mostly parts of other words, so for them the negations are listed instead.
_NEGATIVE = re.compile(
    r"[不没未勿甭]|^[无非别莫]$|^(?:并|毫|绝|暂|尚|全)[无非]|^(?:否认|否定|否)$|^(?:千万|可)别$"
    r"|无(?:法|需|须|权|效|力|人(?!机)|关|意|用|害|毒|糖|货|房|票|误|罪|望|缘|益|理|证|息|偿|条件|异常|响应|症状)"
    r"|^非(?:机动|法|正式|正常|必要|必须|官方|会员|本人|工作|营利|卖)|^别(?:再|去|动|走|说|吃|用|让|把|给|来|看|管|急|开|关|在)"
)
_ADVERBS = ("不过", "不停", "不断")  # ending a clause, these do negate
# 非去不可 is "must go", 难道不好 is "surely good", and 要不 opens a suggestion.
_RHETORIC = [
    re.compile(f"(?={each})")
    for each in ("(非)[^,]{1,16}?(不)可(?:,|$)", "难道[^,不没]{0,16}([不没])", "(?:^|,)要(不)(?!要)")
]
# 能不能, 喜欢不喜欢
_ASKING = re.compile(r"[不没](?=(?<=([^不没,]).)\1|(?<=([^不没,]{2}).)\2|(?<=([^不没,])[^不没,].)\3(?:[,啊呀呢]|$))")
# Before a second negation, these affirm.
_DOUBLING = re.compile("并?(?:不是|非|不会|不可能|不可|不能|不得|没有|没有?人|无人)")
_TAGS = frozenset("不 没 没有 否 了没 了没有 与否".split())  # ending a clause, these ask
_PARTICLES = frozenset("啊 呀 呢 吗".split())
_RESULTS = re.compile("不(?:了|到|上|起|出|进|开|动|下|来|去|掉|住|成|完|着|见|懂|清|通|过)")
_BARE = re.compile("(?:并|还|也|都|很|太|从|尚|暂|绝|毫)?(?:不|没|未|无|非)(?:有|是|太|很|够|算|怎么)?")
_MODAL = re.compile(
    "(?:并|还|也|都|请|千万|切|可)?[不没未无别勿莫甭否](?:能|可|可以|会|要|用|必|需|须|法|得|许|准|该|应|想|再|能够)?"
)
# Words that stand between a negation and what it is about.
_DEGREE = frozenset("太 很 是 有 那么 这么 怎么 特别 够 算 大".split())
_HELPERS = _DEGREE | frozenset("能 能够 可以 可 会 要 想 需要 应该 再 被 把 给 在 了 的 办法 得".split())
_NEW_REACH = frozenset([CLAUSE_BREAK, *"也 但 但是 却 而 而是 就 又 可是 不过 所以 只 然后".split()])


def _negates(word: str) -> bool:
    # In a longer idiom, such as 迫不及待, the negation is part of the meaning.
    return bool(_NEGATIVE.search(word)) and (len(word) < 4 or word[0] in NEGATORS or bool(_RESULTS.search(word)))


def _is_whole(match: re.Match[str], ends: list[int]) -> bool:
    """Whether a phrase lies inside one word or is made of whole words: 不过敏 holds no 不过."""
    first, last = bisect.bisect_right(ends, match.start()), bisect.bisect_left(ends, match.end())
    if match[0] == "不过" and first > 1 and ends[first - 1] - ends[first - 2] == 1:  # "but", unless after a verb
        return match.string[match.start() - 1] in ",只也但"
    if match[0] in _ADVERBS and match.string[match.end() : match.end() + 1] in ("", CLAUSE_BREAK, "了"):
        return False
    return first == last or (ends[first - 1] == match.start() and ends[last] == match.end())


def _starts_word(at: int, ends: list[int]) -> bool:
    """裁判没判 asks nothing."""
    return ends[bisect.bisect_left(ends, at)] == at


def _harmless(words: list[str], places: list[int]) -> set[int]:
    """The words among these whose every negator is part of a set phrase or a question."""
    text = "".join(words)
    phrases, asking = list(_PHRASES.finditer(text)), list(_ASKING.finditer(text))
    ends = list(itertools.accumulate(map(len, words), initial=0))
    spent = {at for match in phrases if _is_whole(match, ends) for at in range(*match.span())}
    spent.update(match.start() for match in asking if _starts_word(match.start(match.lastindex or 0), ends))
    for pattern in _RHETORIC:
        spent.update(match.start(group + 1) for match in pattern.finditer(text) for group in range(pattern.groups))
    return {at for at in places if all(i in spent for i in range(ends[at], ends[at + 1]) if text[i] in NEGATORS)}


def _negators(words: list[str], places: list[int]) -> list[int]:
    places = [place for place in places if _negates(words[place])]
    harmless = _harmless(words, places) if places else ()
    found: list[int] = []
    for place in places:
        word = words[place]
        if place in harmless:
            continue
        if word in _TAGS and _asks(words, place):
            continue
        is_clause = words[max(place - 1, 0) : place + 2] in ([word, ","], [",", word, ","])
        if is_clause and place + 2 < len(words) and _BARE.fullmatch(word):  # 不，可以
            continue
        if found and place - found[-1] <= 2 and _DOUBLING.fullmatch("".join(words[found[-1] : place])):
            found.pop()
        else:
            found.append(place)
    return found


def _asks(words: list[str], place: int) -> bool:
    """收到了没有 asks, where 短信没有 and 一分也没有 deny."""
    following = words[place + 1] if place + 1 < len(words) else CLAUSE_BREAK
    if place == 0 or words[place - 1] == CLAUSE_BREAK or (following != CLAUSE_BREAK and following not in _PARTICLES):
        return False
    before = words[max(place - 3, 0) : place]
    return words[place] != "没有" or any(word.endswith(("了", "过", "到", "好", "完")) for word in before)


def _target(words: list[str], place: int) -> tuple[int, bool]:
    """The word that a negator is about, and whether it is negated outright, with no 能 or 要 in between."""
    word = words[place]
    before = place - 1 if place and words[place - 1] != CLAUSE_BREAK else place
    if 1 < len(word) <= 3 and before < place and _RESULTS.match(word):  # 登录不了
        return before, False
    outright, is_modal = bool(_BARE.fullmatch(word)), bool(_MODAL.fullmatch(word))
    if not outright and not is_modal:  # 不好, 打不开
        return place, word[0] in "不没未"
    for at in range(place + 1, min(place + 5, len(words))):
        if words[at] == CLAUSE_BREAK or words[at] in _PARTICLES or _negates(words[at]):
            break
        if words[at] == "了" and at > place + 1:
            break
        if words[at] not in _HELPERS:
            return at, outright
        outright = outright and words[at] in _DEGREE
    return place, False


def find_negations(words):
    """The marks of each word."""
    places = _negators(words, range(len(words)))
    marks, reach = bytearray(len(words)), 0
    for place in places:
        target, outright = _target(words, place)
        marks[target] |= TARGET | SCOPE | (DIRECT if outright else 0)
        reach = max(reach, place)
        while target != place and reach < len(words) and words[reach] not in _NEW_REACH:
            marks[reach] |= SCOPE
            reach += 1
    return marks
