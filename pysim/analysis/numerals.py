"""Chinese numerals as digits, so that 五百元 and 500元 are the same two words."""

import functools
import re
from collections.abc import Container
from decimal import Decimal

_DIGITS = {
    character: value
    for value, characters in enumerate("零〇 一壹 二两贰 三叁 四肆 五伍 六陆 七柒 八捌 九玖".split())
    for character in characters
}
_SMALL = {"十": 10, "拾": 10, "百": 100, "佰": 100, "千": 1000, "仟": 1000}
_LARGE = {"万": 10**4, "亿": 10**8}
_FIGURES = "".join([*_DIGITS, *_SMALL, *_LARGE])
_FORMAL = frozenset("壹贰叁肆伍陆柒捌玖拾佰仟")
NUMERALS = f"{_FIGURES}半"

_UNITS = frozenset(
    """个 位 名 人 口 只 条 张 本 件 台 部 辆 架 艘 间 套 双 对 副 份 杯 瓶 碗 盘 盒 箱 包 袋 桶 罐 支
    根 颗 粒 片 块 枚 把 头 匹 棵 朵 座 栋 幢 层 楼 室 厅 居 房 家 所 门 节 课 章 页 篇 首 集 季 期 届
    轮 场 局 次 遍 趟 回 笔 单 种 类 款 项 题 道 级 等 档 星 倍 折 成 号 路 线 站 排 班 组 队 区 环 代
    步 圈 顿 餐 勺 针 球 票 封 句 字 行 列 段 版 卷 册 户 床 晚 夜 年 月 日 天 周 点 时 分 秒 岁 元 角
    毛 米 里 寸 尺 斤 克 吨 升 度 亩 瓦 伏 兆 核 人份 年级 年前 年后 天前 天后 天内 年内 月份 个月 个人
    小时 分钟 秒钟 点钟 点半 周年 周岁 星期 季度 号线 号楼 公里 千米 厘米 毫米 公斤 千克 毫克 毫升 平米
    平方 平方米 块钱 分钱 美元 欧元 日元 港元 英镑 等奖 星级 年半 个半 居室 刻钟 多 余 多元 多个 多年
    多岁 多万""".split()
)
_WEEK = ("周", "星期", "礼拜")
# Words that parse as a number and a unit, and are not one.
_IDIOMS = frozenset(
    """半夜 半路 半点 十分 万分 一点 一度 一时 一道 一路 一口 一行 一线 一代 一成 一回 一等 三星 零件
    零星 零头 陆路 三角 八角 八字 十字""".split()
)
_CLOCK = frozenset("上午 下午 中午 凌晨 早上 晚上 夜里".split())
_D = f"[{''.join(_DIGITS)}]"
_NUMBER = re.compile(
    r"(?P<prefix>第|初|负|零下|百分之|[上下本每]?(?:周|星期|礼拜))?"
    rf"(?P<whole>[0-9]+(?:\.[0-9]+)?(?=[百千万亿])|[{_FIGURES}]+)(?:点(?P<decimals>{_D}+))?(?P<scale>[百千]?[万亿]?)"
    r"(?P<unit>.*)"
)
_LEADS = frozenset("0123456789第初负周星礼上下本每")
_STARTS = _LEADS | set(NUMERALS)
_CONTINUES = frozenset(f"{_FIGURES}点")
_LONGEST = 8  # words that one numeral may have been cut into


def _below_ten_thousand(text: str) -> int | None:
    total, place = 0, 10**4
    parts = re.fullmatch(rf"((?:[零〇]?{_D}?[十拾百佰千仟])*)([零〇]?)({_D}?)", text)
    if not parts:
        return None
    for digit, unit in re.findall(rf"[零〇]?({_D}?)([十拾百佰千仟])", parts[1]):
        if _SMALL[unit] >= place or (not digit and _SMALL[unit] > 10):
            return None
        place = _SMALL[unit]
        total += _DIGITS.get(digit, 1) * place
    # 一百五 is 150, and 一百零五 is 105.
    return total + _DIGITS.get(parts[3], 0) * (place // 10 if parts[1] and not parts[2] else 1)


def _whole(text: str) -> int | None:
    for mark, size in reversed(_LARGE.items()):
        head, found, tail = text.partition(mark)
        if found:
            high, low = _whole(head), _whole(tail)
            if not high or low is None or low >= size:
                return None
            return high * size + (low * size // 10 if len(tail) == 1 and tail in _DIGITS else low)
    return _below_ten_thousand(text)


def _value(whole: str, decimals: str, scale: str, unit: str) -> str | None:
    if whole[0].isascii():
        number = whole
    elif len(whole) > 1 and all(character in _DIGITS for character in whole):
        # Digit by digit, as in a year or 七五折; 三四个 is a range, and 三三两两 an idiom.
        if not (unit in ("年", "折") and len(whole) != 2 + (unit == "折")) and not {"零", "〇"} & set(whole):
            return None
        number = "".join(str(_DIGITS[character]) for character in whole)
    elif (value := _whole(whole)) is None:
        return None
    else:
        number = str(value)
    if decimals:
        number += "." + "".join(str(_DIGITS[character]) for character in decimals)
    exact = Decimal(number)
    for character in scale:
        exact *= (_SMALL | _LARGE)[character]
    return f"{exact.normalize():f}"


@functools.lru_cache(maxsize=1 << 16)
def _read(word: str, before_unit: bool) -> tuple[str, ...] | None:
    """The words that a numeral becomes; None if this is not one."""
    if word == "百分之百":
        return ("100%",)
    if word[0] == "半":
        return ("0.5", *word[1:].split()) if word[1:] in _UNITS or (word == "半" and before_unit) else None
    match = _NUMBER.fullmatch(word) if len(word) <= 24 and word not in _IDIOMS else None
    if not match:
        return None
    prefix, whole, decimals, scale, unit = (group or "" for group in match.groups())
    if unit and unit not in _UNITS:  # the 千 of 千克 is not part of the number
        if word[-len(unit) - 1 :] not in _UNITS:
            return None
        number = _read(word[: -len(unit) - 1], True) if len(word) > len(unit) + 1 else None
        return number and (*number, word[-len(unit) - 1 :])
    if prefix.endswith(_WEEK):
        is_day = whole in "一二三四五六" and len(whole) == 1 and not (decimals or scale or unit)
        return (*prefix[: prefix[0] in "上下本每"], "星期", str(_DIGITS[whole])) if is_day else None
    # Alone, these are other words; and without a unit, the figures of a cheque are more likely a name.
    if not (prefix or unit or before_unit) and (word in "一零两" or _FORMAL.intersection(word)):
        return None
    if (value := _value(whole, decimals, scale, unit)) is None:
        return None
    words = {"百分之": (f"{value}%",), "负": (f"-{value}",), "零下": (f"-{value}",), "": (value,)}
    return (*words.get(prefix, (prefix, value)), *([unit] if unit else []))


def _numeral_at(words: list[str], start: int, keep: Container[str]) -> tuple[tuple[str, ...], int] | None:
    """The longest numeral that starts here, and where it ends."""
    word, size = words[start], len(words)
    if word[0] not in _STARTS or word in keep:
        return None
    if word == "一点" and start and words[start - 1] in _CLOCK:
        return ("1", "点"), start + 1
    end = start + 1
    while end < size and words[end][0] in _CONTINUES and end < start + _LONGEST and words[end] not in keep:
        end += 1
    while end > start:
        if number := _read("".join(words[start:end]), end < size and words[end] in _UNITS):
            return number, end
        end -= 1
    return None


def read_numerals(words: list[str], places: list[int], keep: Container[str]) -> list[str]:
    """Rewrite the numerals at some places, even where the tokenizer cut through one. Words in `keep` stay."""
    result: list[str] = []
    done = 0
    for place in places:
        # It may have begun a word earlier, with 第 or with the 3 of 3万.
        for start in (place - 1, place) if place > done and words[place - 1][0] in _LEADS else (place,):
            if start >= done and (found := _numeral_at(words, start, keep)):
                result += words[done:start]
                result += found[0]
                done = found[1]
    return result + words[done:] if done else words
