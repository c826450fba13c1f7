"""Model-written lines of a printed page."""

from ghirbal import scan

FIRST = "أعلنت وزارة النقل أمس عن خطة جديدة لتطوير شبكة الطرق في المدن الكبيرة"
SECOND = "وتشمل الخطة إنشاء جسور وأنفاق في المناطق التي تعاني من الازدحام الشديد"
LAST = "خلال ساعات الصباح."
VOCALISED = "ذَهَبَ الرَّجُلُ إِلَى السُّوقِ وَرَجَعَ قَبْلَ غُرُوبِ الشَّمْسِ"


def page(*lines):
    return "\n".join([FIRST, SECOND, *lines])


def wrapped(text):
    """As pdftotext gives Arabic lines."""
    return "\n".join(f"\u202b{line}\u202c" for line in text.split("\n"))


def rules(text):
    return {(finding.rule, finding.repair is not None) for finding in scan(text)}
