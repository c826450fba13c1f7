"""Words that say what kind of line they stand in. The lists are model-written.

No word removes a line. The model is given how many of each kind a line has, and weighs that with the rest.
Spelling is folded, and an Arabic word also counts after the conjunction و and, if it is a noun, the article.
"""

# Pronouns, particles and common verbs that a sentence has and a headline or a menu seldom does.
_CLAUSE = """
أن أنه أنها أنهم بأن لأن لأنه التي الذي الذين اللي هذا هذه ذلك تلك هو هي هم أنا أنت كان كانت كانوا يكون تكون
قد لقد فقد ثم حيث كما لكن لكنه إذا إذ لو إلا أما فإن فلا ليس ليست بل كي لكي حين عندما بينما مما له لها لهم
لي به بها فيه فيها منه منها عليه عليها عنه إليه يا أي أيها قال قالت فقال يقول قلت أضاف أضافت أوضح أشار أكد
يمكن يمكنك يجب يعتبر تعتبر يتم سوف هناك جدا بس مش عشان ده دي يعني كده شي
"""
_PREPOSITION = "في من على إلى عن مع بين بعد قبل عند حتى أو لا ما لم لن كل غير خلال حول دون"
# The formulas of religious and classical prose, and the headings of laws, fatwas and recipes.
_FORMULA = """
بسم الله لله الرحمن الرحيم الحمد صلى وسلم رسول النبي رضي تعالى سبحانه اللهم أعلم حدثنا حدثني أخبرنا أنبأنا
رواه أخرجه السؤال الجواب الإجابة المادة مادة الفصل فصل الباب باب مسألة قوله المقادير المكونات التحضير ملعقة
كوب أولا ثانيا ثالثا رابعا مقدمة خاتمة الخلاصة مثال ملاحظة
"""
_NAVIGATION = """
الرئيسية الرئيسة القائمة الصفحة صفحة الأقسام أقسام قسم التصنيفات تصنيفات تصنيف الأرشيف أرشيف اتصل إتصل بنا
نحن عنا معنا لدينا خدماتنا منتجاتنا خريطة روابط البحث بحث ابحث التخطي تخطي تخطى تجاوز انتقل المحتوى الأعلى
أعلى إغلاق المدونة مدونة المنتدى منتدى منتديات المنتديات الموقع موقعنا الشائعة السلة المتجر المفضلة محتويات
المحتويات فهرس home menu search skip content contact about us close toggle navigation top categories
category archive archives sitemap faq blog page english français cart login
"""
_SECTION = """
أخبار الأخبار رياضة اقتصاد سياسة ثقافة فن فنون منوعات تكنولوجيا تقنية صحة حوادث محليات محلية دولية عربي
عالمية فيديو فيديوهات صور ألبومات مقالات المقالات تقارير تحقيقات حوارات آراء رأي كاريكاتير إنفوجرافيك مجتمع
سيارات وظائف عاجل مباشر بث الطقس إعلان إعلانات إعلانية بالفيديو بالصور news video videos advertisement
sponsored ads
"""
_ACTION = """
شارك شاركها مشاركة أرسل ارسل إرسال اطبع طباعة انشر غرد اشترك الاشتراك تابعنا تابعونا تابعوا فيسبوك فيس تويتر
واتساب واتس تيليجرام تلغرام انستغرام انستقرام يوتيوب لينكدإن بينتيريست تحميل اضغط انقر أضف اضف اترك تعليق
تعليقا تعليقك تعليقات التعليقات التعليق رد الرد ردا إلغاء تسجيل سجل الدخول دخول خروج حسابك حسابي المرور نسيت
تذكرني بريدك بريدي البريد الإلكتروني البريدية النشرة نشرتنا ليصلك الحقول الإلزامية مطلوب المتصفح متصفحك
أعجبني إعجاب إبلاغ اقتباس نسخ الرابط تصويت قيم share tweet facebook twitter whatsapp telegram instagram
youtube linkedin pinterest reddit email print comment comments reply subscribe follow like rss sign register
password submit download loading javascript
"""
_RELATED = """
اقرأ إقرأ اقرا شاهد طالع أيضا صلة متعلقة المتعلقة مشابهة المشابهة مقترحة مختارة مختارات يهمك يعجبك تعجبك
تهمك الأكثر أحدث الأحدث الأخيرة مواضيع موضوعات المواضيع الموضوعات السابق التالي السابقة التالية أقدم وسوم
الوسوم الدلالية المفتاحية دلالية مفتاحية related previous next prev latest recent popular trending tags
tagged posts older newer
"""
_MORE = "المزيد التفاصيل القراءة قراءة أكمل تتمة الكل more read continue reading"
_LEGAL = """
الحقوق حقوق محفوظة الخصوصية الشروط والأحكام الاستخدام الارتباط الكوكيز كوكيز تصميم برمجة تطوير بدعم يتحمل
copyright rights reserved powered privacy policy terms cookies cookie theme designed wordpress vbulletin
blogger license
"""
_DATE = """
يناير فبراير مارس أبريل مايو يونيو يوليو أغسطس سبتمبر أكتوبر نوفمبر ديسمبر كانون شباط آذار نيسان أيار حزيران
تموز آب أيلول تشرين جانفي فيفري أفريل جوان جويلية أوت يوليوز غشت شتنبر نونبر دجنبر محرم صفر ربيع جمادى رجب
شعبان شوال القعدة الحجة السبت الأحد الاثنين الثلاثاء الأربعاء الخميس الجمعة منذ ساعة ساعات ساعتين دقيقة
دقائق أيام يومين أسبوع أسابيع أشهر صباحا مساء ص م هـ الموافق بتوقيت january february march april may june
july august september october november december jan feb mar apr jun jul aug sep oct nov dec am pm gmt ago
min
"""
_BYLINE = """
بقلم كتب كتبت كتبه الكاتب بواسطة تحديث نشر النشر المصدر مشاهدة مشاهدات المشاهدات زيارة الزيارات الزوار
المشاركات مشاركات التسجيل الانضمام عضو العضوية الأعضاء مشرف التقييم المستوى التحرير by admin author posted
updated views
"""
_ERROR = "عذرا عفوا نأسف خطأ موجودة العثور نتائج المطلوبة error found sorry oops forbidden"

KINDS = {
    "clause": _CLAUSE,
    "preposition": _PREPOSITION,
    "formula": _FORMULA,
    "navigation": _NAVIGATION,
    "section": _SECTION,
    "action": _ACTION,
    "related": _RELATED,
    "more": _MORE,
    "legal": _LEGAL,
    "date": _DATE,
    "byline": _BYLINE,
    "error": _ERROR,
}


def words() -> dict[str, str]:
    """Each listed form with its kind. A form as listed comes before one that a prefix makes."""
    listed = {word: kind for kind, text in KINDS.items() for word in text.split()}
    arabic = {word: kind for word, kind in listed.items() if not word.isascii() and len(word) > 1}
    nouns = {word: kind for word, kind in arabic.items() if kind in ("section", "navigation")}
    made = {f"و{word}": kind for word, kind in arabic.items()} | {f"ال{w}": k for w, k in nouns.items()}
    return made | listed
