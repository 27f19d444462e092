"""English names of units and currencies."""

from tts_cli.text.spelling.rules import any_of, table

CURRENCIES = table(  # one unit / several / one hundredth / several
    "$ US$ USD=dollar/dollars/cent/cents, £ GBP=pound/pounds/penny/pence, € EUR=euro/euros/cent/cents, "
    "¥ JPY=yen/yen//, ₹ INR Rs Rs.=rupee/rupees/paisa/paise, ₩ KRW=won/won//, CHF=franc/francs/centime/centimes, "
    "CNY RMB=yuan/yuan//, ₽ RUB=ruble/rubles/kopeck/kopecks, R$ BRL=real/reais/centavo/centavos, "
    "₪=shekel/shekels//, ₿ BTC=bitcoin/bitcoins//, HK$ HKD=Hong Kong dollar/Hong Kong dollars/cent/cents, "
    "NZ$ NZD=New Zealand dollar/New Zealand dollars/cent/cents, "
    "C$ CA$ CAD=Canadian dollar/Canadian dollars/cent/cents, "
    "A$ AU$ AUD=Australian dollar/Australian dollars/cent/cents"
)
UNITS = table(  # a ~ is where the plural's s goes
    "%=percent, ‰=per mille, ¢=cent~, °F ºF ℉=degree~ Fahrenheit, °C ºC ℃=degree~ Celsius, °=degree~, "
    "kg=kilogram~, g=gram~, mg=milligram~, µg μg ug mcg=microgram~, lb lbs=pound~, oz=ounce~, km=kilometer~, "
    "m=meter~, cm=centimeter~, mm=millimeter~, µm μm=micrometer~, nm=nanometer~, mi=mile~, yd=yard~, ft=foot, "
    "ha=hectare~, cc=cubic centimeter~, L l=liter~, ml mL=milliliter~, dl dL=deciliter~, gal gals=gallon~, "
    "yds=yard~, qt qts=quart~, wk wks=week~, "
    "tsp=teaspoon~, tbsp=tablespoon~, mph=mile~ per hour, kph kmh=kilometer~ per hour, kn kt kts=knot~, "
    "mpg=mile~ per gallon, rpm RPM=revolution~ per minute, bpm=beat~ per minute, fps=frame~ per second, "
    "h hr hrs=hour~, min mins=minute~, s sec secs=second~, ms=millisecond~, µs μs=microsecond~, ns=nanosecond~, "
    "yr yrs=year~, Hz=hertz, kHz=kilohertz, MHz=megahertz, GHz=gigahertz, kB KB=kilobyte~, MB=megabyte~, "
    "GB=gigabyte~, TB=terabyte~, PB=petabyte~, KiB=kibibyte~, MiB=mebibyte~, GiB=gibibyte~, TiB=tebibyte~, "
    "kbit=kilobit~, Mbit Mb=megabit~, Gbit Gb=gigabit~, kbps=kilobit~ per second, Mbps=megabit~ per second, "
    "Gbps=gigabit~ per second, W=watt~, mW=milliwatt~, kW=kilowatt~, MW=megawatt~, GW=gigawatt~, Wh=watt hour~, "
    "kWh=kilowatt hour~, MWh=megawatt hour~, GWh=gigawatt hour~, TWh=terawatt hour~, V=volt~, mV=millivolt~, "
    "kV=kilovolt~, mA=milliamp~, Ah=amp hour~, mAh=milliamp hour~, Ω=ohm~, kΩ=kilohm~, hp=horsepower, "
    "dB dBA=decibel~, dBm=decibel milliwatt~, kcal=kilocalorie~, cal=calorie~, kJ=kilojoule~, Nm=newton meter~, "
    "Pa=pascal~, hPa=hectopascal~, kPa=kilopascal~, MPa=megapascal~, mbar=millibar~, atm=atmosphere~, "
    "mmHg=millimeter~ of mercury, inHg=inch of mercury, psi=pound~ per square inch, ppm=part~ per million, "
    "ppb=part~ per billion, lx=lux, lm=lumen~, mol=mole~, mmol=millimole~, px=pixel~, MP=megapixel~"
)
IRREGULAR = {"foot": "feet", "inch of mercury": "inches of mercury"}
PER = table("hour=hour, day d=day, wk week=week, mo month=month, year=year, night=night, person=person")
LENGTH = r"(?:[kcm]?m|ft|mi|yd)"
DIMENSIONS = {"2": "square", "²": "square", "3": "cubic", "³": "cubic"}
SIMPLE = rf"(?:{LENGTH}[23²³]|sq\.? ?{LENGTH}|s²|° [CF]|{any_of(UNITS)})"
DIVISOR = rf"/(?:{any_of(PER)}|{SIMPLE})"
UNIT = rf"{SIMPLE}(?:{DIVISOR})?"


def unit_name(symbol: str, single: bool) -> str:
    """For anything that UNIT or DIVISOR matches."""
    if "/" in symbol:
        top, bottom = symbol.split("/")
        return f"{unit_name(top, single) if top else ''} per {PER.get(bottom) or unit_name(bottom, True)}"
    if symbol == "s²":
        return f"{unit_name('s', single)} squared"
    if symbol[-1] in DIMENSIONS:
        return f"{DIMENSIONS[symbol[-1]]} {unit_name(symbol[:-1], single)}"
    if symbol.startswith("sq"):
        return f"square {unit_name(symbol[2:].lstrip('. '), single)}"
    name = UNITS[symbol.replace(" ", "")]
    return name.replace("~", "") if single else IRREGULAR.get(name, name.replace("~", "s"))
