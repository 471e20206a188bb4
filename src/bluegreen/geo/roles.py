"""What a class is, where its whole name is a well-known one. A word inside another name says nothing."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache

from bluegreen.errors import InputError, require_choice
from bluegreen.geo.known_legends import KnownLegend, Role, published, recognise
from bluegreen.geo.legend import Legend

_NAMES: dict[Role, str] = {
    "water": "water, water body, waterbody, waterway, river, lake, pond, sea, ocean, canal, stream, reservoir, pool, "
    "swimming pool, blue, blue space, 水, 水体, 水域, 水面, 水系, 河, 河流, 河渠, 湖, 湖泊, 河湖, 水库, 池塘, 坑塘, "
    "水库坑塘, 沟渠, 海, 海域, 蓝色空间, 河流水面, 湖泊水面, 水库水面, 坑塘水面, 陆地水域, 水體",
    "trees": "trees over paving, "
    "tree, tree canopy, canopy, forest, wood, woodland, rainforest, street tree, urban forest, conifer, "
    "broadleaf, coniferous, deciduous, 树, 树木, 树林, 树冠, 林, 林地, 林木, 有林地, 疏林地, 乔木林地, 其他林地, "
    "竹林, 竹林地, 行道树, 落叶阔叶林, 常绿阔叶林, 樹林, 喬木",
    "plants": "grass, lawn, meadow, herbaceous, herb, shrub, scrub, bush, brushwood, heath, park, parkland, garden, "
    "rain garden, 雨水花园, "
    "green, green space, greenspace, urban green, vegetation, herbaceous vegetation, plant, 草, 草坪, 草原, 草本, "
    "灌草, 灌木林, 灌木林地, 其他草地, 绿地, 绿化, 绿色空间, 植被, 植物, 公园, 公园绿地, 防护绿地, "
    "附属绿地, 公园与绿地, 天然牧草地, 高覆盖度草地, 中覆盖度草地, 低覆盖度草地, 綠地, 公園",
    "wetland": "wetland, marsh, swamp, bog, fen, reed, mudflat, 沼泽, 沼泽地, 滩涂, 滩地, 芦苇, mangrove, "
    "内陆滩涂, 沿海滩涂, 红树林地, 沼泽草地, 濕地",
    "crops": "crop, field, farm, farmland, agriculture, agricultural, arable, cultivated, paddy, paddy field, "
    "orchard, pasture, plowed, ploughed, 田, 农田, 田地, 农地, 农用地, 农作物, 稻田, 菜地, 园地, 茶园, hay, "
    "人工牧草地, 其他园地, 種植用地, 農田, 農地",
    "built": "built, builtup, building, house, housing, roof, rooftop, urban, town, city, village, settlement, "
    "developed, residential, commercial, industrial, industry, artificial, 建筑, 建筑物, 建筑用地, 建成区, "
    "房屋, 屋顶, 城市, 城镇, 城区, 村庄, 住宅, 居住, 居住区, 居民点, 居民地, 农村居民点, 城镇用地, 居住用地, "
    "住宅用地, 工业用地, 商业用地, 工矿用地, 人造地表, 人工表面, 不透水, 不透水层, "
    "城镇住宅用地, 农村宅基地, 商业服务业用地, 商业服务业设施用地, "
    "商服用地, 物流仓储用地, 其他建设用地, 建築, 建築物",
    "roads": "road, street, highway, motorway, rail, railway, railroad, paved, paving, pavement, sidewalk, asphalt, "
    "concrete, parking, parking lot, car park, transport, transportation, 路, 道路, 街道, 公路, 铁路, 铺装, 铺地, "
    "硬质铺装, 广场, 停车场, 交通用地, 道路用地, 交通运输用地, "
    "公路用地, 铁路用地, 农村道路, 城镇村道路用地, 广场用地, 机场用地, 轨道交通用地, 鐵路",
    "bare": "bare, barren, bareland, soil, rock, clay, bare soil, bare earth, sand, sediment, vacant, "
    "vacant plot, "
    "vacant lot, unused, cleared, wasteland, brownfield, 裸土, 裸土地, 空地, 空闲地, 闲置地, 荒地, 沙地, "
    "未利用地, 未利用土地, 裸岩石砾地",
    "other": "snow, ice, cloud, shadow, 雪, 阴影",
}
ROLE_OF_GROUP: dict[str, Role] = {
    "blue": "water",
    "canopy": "trees",
    "built": "built",
    "roads": "roads",
    "crops": "crops",
    "bare": "bare",
    "residential": "built",  # last, so that homes are never open land
}
OPEN_GROUND: tuple[Role, ...] = ("water", "wetland", "trees", "plants", "crops", "bare", "roads")  # nobody lives here
USUAL_MEMBERS: dict[str, tuple[Role, ...]] = {
    "blue": ("water",),
    "green": ("trees", "plants", "wetland"),
    "canopy": ("trees",),
}
GROUPS = ("green", *ROLE_OF_GROUP)
_EXCLUSIVE = ("blue", "green", "built", "roads", "crops", "bare")
# These narrow a class, or add nothing, and never change what it is.
_QUALIFIERS = re.compile(
    r"\b(land|area|areas|cover|surface|surfaces|zone|class|low|medium|high|density|intensity|dense|tall|mixed|other"
    r"|deciduous|evergreen|coniferous|broadleaf|broadleaved|needleleaf|needleleaved|natural|primary|secondary)\b"
)
_CODE = re.compile(r"^[a-z]?\d+[\s.:_-]*|\s*\(\d+\)$")
_SEPARATORS = re.compile(r"[/&,()、和或与及]|\b(?:and|or)\b")


def role_of(name: str) -> Role | None:
    """None for a name that is not known. A list, as in "grass/shrub", is known if its parts agree."""
    name = _CODE.sub("", unicodedata.normalize("NFKC", name).casefold().strip())
    if role := _whole(name):
        return role
    roles = {_whole(part) for part in _SEPARATORS.split(name) if part.strip()}
    if roles == {"built", "roads"}:
        return "built"
    return roles.pop() if len(roles) == 1 else None


def roles_of(names: Mapping[int, str], legend: KnownLegend | None = None) -> dict[int, Role]:
    """The classes that are known by their names or, failing that, by their legend."""
    by_legend = {value: known.role for value, known in legend.classes.items() if value in names} if legend else {}
    by_name = {value: role for value, name in names.items() if (role := role_of(name))}
    return by_legend | by_name


def roles_on_map(legend: Legend, values: Collection[int], groups: Mapping[str, Sequence[int]]) -> dict[int, Role]:
    """For a map outside a study, with the groups that the user gave."""
    for group in groups:
        require_choice("group", group, GROUPS)
    names = {value: legend.name(value) for value in values}
    return with_declared(roles_of(names, known_on_map(legend, values, groups)), groups)


def known_on_map(legend: Legend, values: Collection[int], groups: Mapping[str, Sequence[int]]) -> KnownLegend | None:
    return recognise(Legend({value: legend.name(value) for value in values}, legend.colours), groups.get("blue", ()))


def sealed_shares(names: Mapping[int, str], legend: KnownLegend | None) -> dict[int, float]:
    """Of the classes that are partly sealed by their legend, or by their name in one."""
    mixed = [known for each in published().values() for known in each.classes.values() if known.sealed]
    by_name = {_words(name): known for known in mixed for name in known.names.values()}
    found = {
        value: by_name.get(_words(name)) or (legend and legend.classes.get(value)) for value, name in names.items()
    }
    return {value: known.sealed for value, known in found.items() if known and known.sealed}


def require_one_role(groups: Mapping[str, Sequence[int]], names: Mapping[int, str], where: str) -> None:
    for value, name in names.items():
        first, *others = [group for group in _EXCLUSIVE if value in groups.get(group, ())] or [""]
        # Farmland may count as green space.
        if others and (first, others) != ("green", ["crops"]):
            raise InputError(f"{name} is both {first} and {others[0]} {where}. Choose one.")


def with_declared(inferred: Mapping[int, Role], groups: Mapping[str, Sequence[int]]) -> dict[int, Role]:
    """What the user says overrules a name. A green class may still be trees, wetland or crops."""
    roles = dict(inferred)
    for value in groups.get("green", ()):
        if roles.get(value) not in ("trees", "wetland", "crops"):
            roles[value] = "plants"
    for group, role in ROLE_OF_GROUP.items():
        roles |= dict.fromkeys(groups.get(group, ()), role)
    return roles


def built_stand_ins(values: Iterable[int], roles: Mapping[int, Role], natural: Collection[int]) -> list[int]:
    """Where no class is known to be built land: those that are neither blue, green nor known to be open."""
    if "built" in roles.values():
        return []
    return [value for value in values if value not in natural and roles.get(value) not in OPEN_GROUND]


def _whole(name: str) -> Role | None:
    words = _words(name)
    for spelling in (words, _QUALIFIERS.sub("", words)):
        joined = spelling.replace(" ", "")
        for singular in (joined, joined.removesuffix("s"), joined.removesuffix("es")):
            if singular in _vocabulary():
                return _vocabulary()[singular]
    return None


def _words(name: str) -> str:
    return re.sub(r"[\W_]+", " ", name.casefold())


@cache
def _vocabulary() -> dict[str, Role]:
    classes = [known for legend in published().values() for known in legend.classes.values()]
    pairs = [(name, known.role) for known in classes for name in known.names.values()]
    pairs += [(name, role) for role, names in _NAMES.items() for name in names.split(",")]
    return {_words(name).replace(" ", ""): role for name, role in pairs}
