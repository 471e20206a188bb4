"""What a heading says that its column is. Only whole words count, so ozone is no zone."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal

from bluegreen.names.text import text_of, without_unit

Role = Literal["year", "name", "indicator", "value", "unit", "code", "row", "remark", "total", "all places"]
_ANY = r"(?:\w+ )*"  # any words before the one that matters
_NUMBERED = "dist|district|ward|tract|zone|site|block"  # so "ward number" is a code, and "tree number" a count

# Each role's words in Latin script, and in Chinese. A heading in both may match by either half.
_ROLES: dict[Role, tuple[str, str]] = {
    "year": (
        r"(?:(?:data|ref|reference|fiscal|calendar|census|survey|reporting|statistical|time) ?)*"
        r"(?:years?|yr|time|period|date)|a[nñ]o|ann[ée]e|anno|jahr|jaar",
        r"(?:统计|数据)?(?:年份?|年度|时间|日期)",
    ),
    "name": (r"(?:nom|nome|nombre|naam|names?|nl name)(?: \w{1,3})?|.* name|\w*mc", r".*(?:名称|名字|地名)"),
    "indicator": (
        r"(?:indicators?|variable|series|item|measure|metric)(?: ?name)?",
        r"(?:指标|项目|变量)(?:名称)?",
    ),
    "value": (r"(?:obs(?:erved|ervation)? ?)?values?", r"数值|值|指标值|数据"),
    "unit": (r"(?:data )?units?(?: of measure(?:ment)?)?", r"(?:计量)?单位"),
    "code": (
        rf"\w*code|{_ANY}(?:code|id|geoid|fips|iso)|(?:{_NUMBERED}) (?:no|nr|num|number)|\w*dm|pac",
        r".*(?:代码|编码|编号)",
    ),
    "row": (
        r"no|nr|s no|sn|index|unnamed|row|fid|oid|gid|object ?id|global ?id|uuid|(?:orig|ogc) fid|(?:gml|osm) id",
        "序号",
    ),
    "remark": (
        rf"{_ANY}(?:(?:foot ?)?notes?|comments?|remarks?|sources?|status|flags?|descriptions?)",
        r"备注|注释?|说明|(?:数据|资料)?来源",
    ),
    "total": (r"(?:grand |sub ?)?totals?|sum|average|mean", r"合计|总计|小计|总和|汇总|平均值?|均值"),
    "all places": (
        rf"{_ANY}(?:(?:sub ?)?totals?|average|mean)|totals? (?:of |for )?all(?: \w+)?|sum|overall|world|city ?wide"
        r"|whole city|all(?: (?:areas|cities|districts|places|regions|wards))?",
        r".{0,6}(?:合计|总计|小计|平均值?)|总和|总数|汇总|均值|全[国省市区县旗镇乡]|世界",
    ),
}

# From the widest kind of place to the finest.
_LEVELS = (
    ("continent", "大?洲"),
    ("country|countries|territory|nation", "国家|国别"),
    ("provinces?|states?|prov", "省份?|省级?行政区|省区市|省市"),
    ("city|cities|prefecture|municipality|municipalities", "城市|地?市|地级市|市州"),
    ("county|counties", "区县|县区?|县市区?|县市"),
    ("districts?|boroughs?", "区|城区|市辖区"),
    ("towns?|townships?|sub ?districts?", "乡镇|镇|乡|街道|乡镇街道|镇街"),
    ("wards?|villages?|neighbou?rhoods?|tracts?|community", "村|社区|行政村"),
)
PROVINCE = 2  # its level
_ANY_PLACE = (
    "places?|regions?|zones?|locations?|sites?|(?:reference|ref|urban|study) area",
    "地区|区域|地点|地名|行政区划?|片区",
)


@lru_cache(maxsize=100_000)
def halves(heading: str) -> tuple[str, str]:
    """A heading's Latin words in lower case, and its Chinese, both without numbers or a unit."""
    text = without_unit(unicodedata.normalize("NFKC", heading))
    chinese = "".join(re.findall(r"[\u4e00-\u9fff]", text))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)
    return " ".join(re.findall(r"[^\W\d_\u4e00-\u9fff]+", spaced)).casefold(), chinese


def means(heading: object, role: Role) -> bool:
    return _matches(heading, *_ROLES[role])


def names_places(heading: object, *, qualified: bool = True) -> bool:
    """With `qualified`, other words may come first, as in "SDG region"."""
    return any(_is_kind(heading, words, qualified) for words in (*_LEVELS, _ANY_PLACE))


def place_level(heading: object) -> int | None:
    """Higher for a finer kind of place. None if the heading names no kind."""
    return next((level for level, words in enumerate(_LEVELS) if _is_kind(heading, words, True)), None)


def _is_kind(heading: object, words: tuple[str, str], qualified: bool) -> bool:
    latin, chinese = words
    return _matches(heading, rf"{_ANY * qualified}(?:{latin})(?: ?name)?", rf"(?:所属|所在)?(?:{chinese})(?:名称?)?")


def _matches(heading: object, latin: str, chinese: str) -> bool:
    words, characters = halves(text_of(heading))
    return bool(re.fullmatch(latin, words) or re.fullmatch(chinese, characters))
