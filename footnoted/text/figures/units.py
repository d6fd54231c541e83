"""Units of measure, by their spellings."""

import re

# Each dimension lists its units, as a size followed by the spellings. A final ~ allows a plural.
_TABLE = {
    "percent": "1 % percent per_cent pct prozent | 0.1 ‰ | 10 成",
    "points": "1 percentage_point~ pp 个百分点 個百分點 | 0.01 basis_point~",
    "dollar": "1 $ US$ USD dollar~ US_dollar~ 美元 美金 ドル | 0.01 cents",
    "euro": "1 € EUR euro~ 欧元 歐元",
    "pound": "1 £ GBP 英镑 英鎊",
    "yuan": "1 RMB CNY yuan 元 人民币",
    "yen": "1 JPY yen 日元 円",
    "length": """1e-9 nm nanometer~ nanometre~ 纳米 | 1e-3 mm millimeter~ millimetre~ 毫米
        | 0.01 cm centimeter~ centimetre~ 厘米 | 1 m meter~ metre~ 米 公尺
        | 1e3 km kilometer~ kilometre~ 公里 千米 | 0.0254 inch inches 英寸
        | 0.3048 ft foot feet 英尺 | 1609.344 mi mile~ 英里""",
    "area": """1 m2 square_meter~ square_metre~ 平方米 | 1e4 ha hectare~ 公顷 | 4046.856 acre~ 英亩
        | 1e6 km2 sq_km square_kilometer~ square_kilometre~ 平方公里 平方千米 | 666.667 亩
        | 2589988 sq_mi square_mile~ 平方英里 | 0.092903 sq_ft square_feet square_foot""",
    "volume": """1e-3 ml mL milliliter~ millilitre~ 毫升 | 1 L liter~ litre~ 升
        | 3.78541 gallon~ 加仑 | 1e3 m3 cubic_meter~ cubic_metre~ 立方米""",
    "mass": """1e-9 μg mcg microgram~ 微克 | 1e-6 mg milligram~ 毫克 | 1e-3 g gram~ 克
        | 1 kg kilogram~ 公斤 千克 | 1e3 tonne~ ton~ metric_ton~ 吨 噸 | 0.453592 lb~ 磅""",
    "speed": "1 km/h kph kilometers_per_hour kilometres_per_hour | 1.609344 mph miles_per_hour",
    "time": """1e-3 ms millisecond~ 毫秒 | 1 second~ sec 秒 | 60 minute~ min 分钟
        | 3600 hour~ 小时 个小时 | 86400 day~ 天 日 个工作日 | 604800 week~ 周
        | 2629800 month~ 个月 個月
        | 31557600 year~ 年 岁 歲 周岁 周年 | 315576000 decade~""",
    "power": """1 W watt~ 瓦 | 1e3 kW kilowatt~ 千瓦 | 1e6 MW megawatt~ 兆瓦
        | 1e9 GW gigawatt~ 吉瓦 | 1e12 TW terawatt~""",
    "energy": """1 Wh watt_hour~ 瓦时 | 1e3 kWh kilowatt_hour~ 千瓦时
        | 1e6 MWh megawatt_hour~ 兆瓦时 | 1e9 GWh gigawatt_hour~ 吉瓦时
        | 1e12 TWh terawatt_hour~ 太瓦时""",
    "data": "1e3 kB KB kilobyte~ | 1e6 MB megabyte~ | 1e9 GB gigabyte~ | 1e12 TB terabyte~",
    "frequency": "1 Hz hertz 赫兹 | 1e3 kHz | 1e6 MHz | 1e9 GHz",
    "celsius": "1 °C degrees_celsius 摄氏度",
    "fahrenheit": "1 °F degrees_fahrenheit 华氏度",
    "times": "1 times fold x × 倍",
}
_UNITS = {
    spelling.replace("_", " ").replace("~", ending): (dimension, float(size))
    for dimension, units in _TABLE.items()
    for size, *spellings in map(str.split, units.split("|"))
    for spelling in spellings
    for ending in ("", "s")
}
_BY_LOWER_CASE = {spelling.lower(): unit for spelling, unit in _UNITS.items()}
_UNLESS = {"成": "(?![立为员功本果长绩])", "年": "(?![级度])", **dict.fromkeys("$€£", r"(?!\d)")}


def _pattern(spelling: str) -> str:
    pattern = re.escape(spelling).replace(r"\ ", "[- ]")
    if not spelling[-1].isascii() or not spelling[-1].isalnum():
        return pattern + _UNLESS.get(spelling, "")
    # One-letter units must match in case, since 5G is not a weight. Longer ones need not, since
    # people do write "kwh" and "Percent".
    return (f"(?-i:{pattern})" if len(spelling) == 1 else pattern) + "(?![a-z0-9])"


UNIT = "|".join(map(_pattern, sorted(_UNITS, key=len, reverse=True)))
CURRENCIES = ("dollar", "euro", "pound", "yuan", "yen")
CURRENCY = r"US\$|[$€£¥]|\b(?:USD|EUR|GBP|RMB|CNY|JPY)"


def read_unit(text: str) -> tuple[str, float]:
    """Return the dimension and size of a match of `UNIT` or `CURRENCY`.

    ¥ has no dimension, because it may mean yen or yuan.
    """
    return _BY_LOWER_CASE.get(text.lower().replace("-", " "), ("", 1))
