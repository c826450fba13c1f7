"""The terms of gambling, pornography, dating and loan pages, all model-written."""

from ghirbal.filter.glossary import Glossary

_BRANDS = (
    "1xbet|1xpartners|melbet|mostbet|betway|bet365|betwinner|linebet|megapari|22bet|1win|888casino|888starz"
    "|betfinal|yyy|rabona|parimatch|betsson|unibet|bwin|dafabet|betobet|pokerstars"
)
_CASINO = "كازينو|كازينوهات|كازينوات"
_BETTING = "مراهنات|مراهنة|رهانات|رهان"
_BONUS = "مكافأة|مكافآت|مكافئة|مكافات|بونص|بونس|علاوة"
_TUBES = "xnxx|xvideos|pornhub|xhamster|youporn|redtube|brazzers|xlxx"
_SEX = "سكس|سيكس|سكسي|سكسية"
_CLIPS = "فيلم|أفلام|فيديو|فيديوهات|مقطع|مقاطع|صور|قصص|قصة|موقع|مواقع"
_WOMEN = "بنات|فتيات|نساء|مطلقات|أرامل|سيدات|عازبات"
_LOAN = "قرض|قرضا|قروض|قروضا|سلفة|سلف|تمويل|تمويلا"

# The filter's pass counts these words. Only a text with one of them is searched for the terms below. A word
# is a run of Arabic or of Latin letters here, so `1xbet` is `xbet`.
SUBJECTS = f"""
{_CASINO}|{_BETTING}|قمار|مقامرة|مراهنين|بوكر|روليت|سلوتس|سلوت|باكارات|بكارات|جاكبوت|بونص|يانصيب
casino|casinos|bet|betting|slots|poker|xbet|xpartners|melbet|mostbet|betway|betwinner|linebet|megapari|stake
{_SEX}|{_TUBES}|porn|porno|sex|xxx|نيك|ينيك|تتناك|طيز|طيزها|كسها|بزاز|بزازها|زب|زبه|زبي|شرموطة|ممحونة|إباحية
إباحي|بورن|بورنو|عارية|عاريات|تعارف|مواعدة|مسيار|خطابة|مطلقات|أرامل|مطلقة|أرملة|شات|دردشة|عزاب|عازبات|dating
قرض|قرضا|قروض|قروضا|سلفة|كفيل|متعثرات|مقرض|مديونية|مديونيات|loan|loans
""".replace("|", " ").split()

TERMS = Glossary(
    {
        # What the pages say that sell these things. Those who write about them seldom do.
        "pitch": {
            4: f"""
{_BRANDS}, stake com|us|originals = a bookmaker's or casino's brand
أفضل {_CASINO}, أفضل موقع|مواقع|تطبيقات|منصات|شركات {_CASINO}|{_BETTING} = best casinos
{_BONUS}|عرض|عروض|حزمة ترحيب|ترحيبية|ترحيبي = welcome bonus
{_BONUS} إيداع|تسجيل|كازينو, {_BONUS} على|عند إيداع|أول = deposit bonus
لفات|لفة|يدور|دورانات مجانية, free spins = free spins
متطلبات|شرط|شروط|متطلب {_BETTING}, wagering = wagering requirement
موزع|موزعين|تاجر|تجار مباشر|مباشرين|حي = live dealer
لعب|مقامرة|قمار مسؤول|مسؤولة|مسئول|بمسؤولية, العب|راهن الآن|بمسؤولية = play now, play responsibly
{_TUBES} = a pornographic site's brand
{_SEX} = sex (slang)
{_CLIPS} {_SEX}|نيك|بورن|بورنو|xxx = sex videos, pictures or stories
{_SEX}|نيك|بورن عربي|مصري|عراقي|سوري|مغربي|خليجي|سعودي|لبناني|أجنبي|مترجم|hd = pornography by country
{_SEX}|نيك محارم|أمهات|أخوات|بنات|جماعي|ساخن|خلفي|عنيف|نار|مجاني|جديد|طيز|كس = pornography by kind
porn|porno|بورنو|milf|hentai|هنتاي|blowjob|pussy|ميلف = porn
ينيك|ينيكها|ينكها|تتناك|يتناك|اتناك|تنتاك|تناك|نيكها|نيكني|ناكها|ناكني|نياكة|نيكة|منيوكة = obscene: to have sex
طيز|طيزها|طيزي|طياز|أطياز = obscene: buttocks
كسها|كساس|أكساس|بظرها = obscene: female genitals
زبه|زبي|زبره|زبري|أزبار|زوبر, زب كبير|ضخم|أسود, مص|تمص|ترضع زب|قضيب|زبر|ديك = obscene: male genitals
بزاز|بزازها|بزازي|حلماتها = obscene: breasts
ممحونة|ممحونات|هايجة|هايجات|شراميط|متناكة|قحاب = obscene: a lustful woman
إباحية|إباحي مجانية|مجانا|مجاني|ساخنة|ساخن|عربية|عربي|hd|xxx|فيديو, أشرطة فيديو إباحية|جنسية = free pornography
أرقام|رقم {_WOMEN}, {_WOMEN} واتساب|واتس|سناب|تيليجرام = women's phone numbers
{_WOMEN}|مطلقة|أرملة للزواج|للتعارف|للمسيار = women to marry or meet
سداد|تسديد متعثرات|قرضك|قروضك, نسدد عنك|لك|قرضك|قروضك|ديونك = we settle your debts
""",
            3: f"""
{_CASINO} أونلاين|مباشر|حي|عربي|عربية, {_CASINO} أون لاين, {_CASINO} على|عبر إنترنت = online casino
{_BETTING} على|عبر إنترنت, {_BETTING} رياضية|أونلاين = online or sports betting
{_BETTING} مجاني|مجانية = free bets
ماكينات|ماكينة|آلات|آلة|ألعاب|لعبة قمار|سلوت|سلوتس|فتحات|فتحة|سلوتات, سلوتس, slots = slots
{_BETTING} مباشر|مباشرة|حي|حية|تراكمي|تراكمية, أسواق|خيارات|قسيمة|أنواع {_BETTING} = live bets
رهانك|رهاناتك = your bet
جاكبوت|jackpot|rtp|revshare|كوراساو|aviator|أفياتور = jackpots, payout rates and licences
casino|casinos|betting|sportsbook|bookmaker = casino, betting
تعارف {_WOMEN}|وزواج|ودردشة|مجاني|مجانا|جاد|شباب|واتساب, زواج وتعارف, مواعدة مجانية = meet women, free dating
رقم|أرقام خطابة|خطابات, خطابة مسيار|أم|زواج, طلبات|إعلانات زواج|مسيار, أقبل|تقبل مسيار|تعدد = marriage broker
{_LOAN} فوري|فورية|فوريا|سريع|سريعة|سريعا|عاجل|عاجلة|عاجلا|كاش|أونلاين = instant loan
بدون|دون تحويل راتب, بدون|دون فحص|استعلام|سمة = no salary transfer or credit check
استخراج قرض|قروض|تمويل, احصل على {_LOAN} = get a loan
تحتاج|بحاجة|تبحث إلى|عن {_LOAN}, هل تحتاج {_LOAN} = do you need a loan?
نقدم|نوفر|نمنح|أقدم {_LOAN}, عرض قرض, مقرض خاص|معتمد|موثوق|شرعي = we offer loans
عليك|لديك إيقاف|متعثرات|قرض|قروض|التزامات, ائتمان سيئ, للمتعثرين = even with bad credit
""",
            2: f"""
ألعاب|لعبة {_CASINO}, موقع|مواقع|تطبيق {_CASINO} = casino games or sites
سداد|تسديد قروض|مديونيات|ديونك = settling loans
stake = a casino's brand, but also an English word
دورات|دورة مجانية = free spins, but also free courses
بدون|دون إيداع, إيداع أول, أول إيداع, إيداعك = first deposit, or none needed
مال|أموال|نقود حقيقي|حقيقية = for real money
رمز|كود ترويجي|برومو|مكافأة, برومو كود, بروموكود = promo code
سحب أرباحك|مكاسبك|أموالك, إيداع وسحب, سحب وإيداع = withdraw your winnings
موقع|مواقع|تطبيق|تطبيقات|برنامج|قروب|قروبات|جروب|جروبات تعارف|مواعدة|زواج|مسيار = dating site or group
أبحث|تبحث|ابحثي عن زوج|زوجة|شريك|شريكة|رجل|عريس|حبيب, شريك|شريكة حياتك, نصفك آخر = looking for a partner
شات|دردشة {_WOMEN}|فيديو|كام|عشوائية|مجانية|تعارف|صوتية|كتابي, غرف شات|دردشة = chat rooms
بدون|دون|بلا كفيل|ضامن|ضمانات|كفالة = no guarantor
موافقة فورية|سريعة|مضمونة, قدم طلبك|الآن = instant approval, apply now
""",
        },
        # What those pages are about. These count only beside a pitch.
        "subject": {
            2: f"""
{_CASINO} = casino
{_BETTING} = betting
قمار|مقامرة|مراهنين|مراهن|مقامرين = gambling
بوكر|روليت|باكارات|بكارات|بينغو|كينو|يانصيب|poker, بلاك جاك = poker, roulette and the like
{_BONUS} = bonus
برنامج|برامج شركاء|إحالة|تابع|تابعة, أفلييت|affiliate = affiliate programme
إباحية|إباحي|بورن|xxx|sex = pornographic
نيك|زب|كس|زبر = obscene, but also a name or another word
شرموطة|قحبة|عاهرة|وقحة|فاسقة = whore
عارية|عاريات|عاري|تعري|ساخنة|مثيرة = naked, hot
محارم|سحاق|سحاقيات|شرجي|لحس|مص = sexual acts
تعارف|مواعدة|dating = dating
مسيار|خطابة = informal marriage, matchmaker
مطلقة|مطلقات|أرملة|أرامل|عزباء|عزاب|عازبات = divorced, widowed or single
{_LOAN}|loan|loans = loan
واتساب|واتس|whatsapp|تيليجرام|تلغرام, اتصل|تواصل|تواصلوا|اتصلوا بنا|معنا|الآن, راسلنا = contact us
سجل|اشترك|انضم|شاهد الآن|مجانا = join or watch now
""",
            1: """
إيداع|إيداعات|ودائع = deposit
لاعبين|لاعبون = players
أرباح|عمولة|عمولات = winnings, commission
احتمالات = odds
جنس|جنسية|جنسي = sex
شات|دردشة = chat
زواج = marriage
فائدة|فوائد|أقساط|قسط = interest, instalments
مجانا|مجاني|مجانية = free
""",
        },
        # How religion, law, the press and medicine write about the same subjects.
        "discussion": {
            3: """
حرام|محرم|محرمة|محرمات|تحريم|ميسر|ربا|ربوي|ربوية = forbidden, usury
فتوى|إفتاء|فقهاء|شرعا, أهل علم, ما حكم, لا يجوز = a religious ruling
تعالى|سبحانه, صلى الله عليه, عز وجل = God Almighty, the Prophet
توبة|تتوب|أتوب|تبت|معصية|معاصي|إثم|ذنب|ذنوب|زنا|فاحشة = sin, repentance
يعاقب|عقوبة|عقوبات|غرامة|حبس|سجن|يجرم|تجريم = penalty, prison
شرطة|نيابة|محكمة|مباحث|تحقيقات|قضائية = police, court
متهم|متهمين|متهمون|متهمة|تهمة|مشتبه|اعتقال|توقيف|قبض|ضبطت = the accused, arrest
ضحايا|ضحية|ابتزاز|محتالين|وهمية|استدراج = victims, fraud
حذر|حذرت|يحذر|تحذر|تحذير|حجب|حجبت = warned, blocked
أكد|أكدت|أوضح|أوضحت|أضاف|أضافت|صرح|أفاد|أفادت|أشار|أشارت = stated, added
وزير|وزارة|برلمان|نائب|مرسوم|متحدث = minister, parliament
دراسة|باحثون|باحثين|باحث|ظاهرة = a study, researchers
علاج|أعراض|اضطراب|اضطرابات|تشخيص|أعاني|سلوكي = treatment, symptoms
""",
            1: """
قال|أعلن|أعلنت|أمس|بيان|تقرير|صحيفة = said, announced
قانون|مادة|لائحة|سلطات|حكومة = law, government
طبيب|دكتور|استشاري|أخصائي|نفسي|نفسية|إدمان = doctor, addiction
of|at stake = proof of stake, at stake
مجتمع|أسرة|أطفال|مراهقين|أبناء = society, children
""",
        },
    }
)
