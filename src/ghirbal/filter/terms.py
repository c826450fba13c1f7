"""The terms of catalog pages and of search spam, all model-written. `glossary.py` has the format."""

from ghirbal.filter.glossary import Glossary

_CRUSHER = "كسارة|كسارات|محطم"
_MILL = "مطحنة|مطاحن|طاحونة|طواحين"
_MACHINE = "آلة|آلات|ماكينة|ماكينات|معدات"
_MAKERS = "مصنعين|مصنعون|مصنعي|مصنعو|مصنعة|صانع|مصنع"
_SUPPLIERS = "موردين|موردون|موردي|موردو|مورد"

# The filter's own pass counts these, through `lexicon.py`. So each has one wording, of up to three words.
TERMS = Glossary(
    {
        # What only a translated catalog says.
        "boilerplate": {
            # Word-for-word renderings of "jaw crusher", "ball mill" and their kin; the buttons between stitched
            # search snippets; and an exporter's description of itself.
            3: f"""
{_CRUSHER} فك|فكية|مخروط|مخروطية|تصادمية|صدمية|تأثير|مطرقة|مطرقية|أسطوانة|دوارة = jaw, cone or impact crusher
{_CRUSHER} متنقلة|محمولة|نقالة|محمول = mobile crusher
{_CRUSHER} خام|فحم = ore or coal crusher
{_CRUSHER} بيع|مستعملة = crusher for sale
{_CRUSHER} آلة|مصنع|سعر = crusher machine, plant or price
فك|مخروط|تأثير|مطرقة|حجر|صخرة|خام|فحم|محمول|جوال|موبايل كسارة = jaw crusher and the like, in English word order
محطم حجر|صخور = stone "smasher"
فك|مخروط|حجر|آلة|مصنع|جوال محطم = "smasher", in English word order
{_MILL} كرة|ريموند|طحن|قضيب = ball or Raymond mill
كرة|ريموند|طحن مطحنة|طاحونة = ball mill, in English word order
{_MACHINE}|مصنع|محطة كسارة|سحق|مطحنة = crushing machine or plant
شاشة|شاشات|مغذي|مغذية اهتزازية|اهتزازي|تهتز = vibrating screen or feeder
تهتز شاشة|مغذية = vibrating screen, in English word order
صنع رمل|رمال = sand making
غسالة|غسيل رمل|رمال|فحم = sand or coal washer
إثراء خام = ore beneficiation
tph = tons per hour
vsi = vertical shaft impactor
crusher|crushers = crusher
حصول|احصل على سعر|اقتباس = get the price
دردشة|محادثة على إنترنت = chat online
دردش الآن = chat now
اتصل|اتصال {_SUPPLIERS}|مزود = contact the supplier
{_MAKERS} {_SUPPLIERS} = manufacturers and suppliers
{_SUPPLIERS} {_MAKERS}|مصدر = suppliers and manufacturers
{_SUPPLIERS}|مصنعين|مصنعي في|من صين = suppliers in China
صين {_SUPPLIERS}|مصنعين = China suppliers
مصنعنا = our factory
odm = original design manufacturer
moq|موك = minimum order quantity
أدنى لكمية طلب = minimum order quantity
عينة|عينات مجانية = free sample
رائدة|محترفة|مهنية في صين = leading in China
إرسال|أرسل استفسار|تحقيق|استفسارك = send inquiry
مكان منشأ = place of origin
قدرة على توريد|عرض = supply ability
حار|ساخن بيع = hot sale, in English word order
بيع ساخن = hot sale
""",
            2: f"""
كسارة حجر|صخور|خرسانة = stone crusher
{_MACHINE} طحن|تكسير|محجر|تعويم = grinding or quarry machine
{_MILL} عمودية|رأسية|أسطوانة|أسطوانية|مطرقة|مطرقية|كرات = vertical, roller or hammer mill
ناقل حزام = belt conveyor
طن|أطنان في ساعة = tons per hour
مطحنة أسمنت|فحم|مسحوق|خام = cement or powder mill
منتجاتنا = our products
oem = original equipment manufacturer
fob|فوب = free on board
co ltd = Co., Ltd.
سعر مصنع = factory price
""",
        },
        # What catalogs are about. Native writers use these words too, so they count only beside other evidence.
        "product": {
            2: f"""
كسارة = crusher
كسارات = crushers
مطحنة|طاحونة = mill
مطاحن = mills
معالجة خام = ore processing
فاصل|فصل مغناطيسي = magnetic separator
حزام|سيور|سير ناقل|ناقلة = conveyor belt
شركتنا = our company
ltd = Ltd.
سعر|أسعار تنافسي|تنافسية = competitive price
بيع|شراء|تاجر|تجار جملة = wholesale
عرض سعر|أسعار = quotation
وقت|مهلة|موعد تسليم = delivery time
ما بعد بيع = after-sales
{_SUPPLIERS} = suppliers
شركة|شركات مصنعة = manufacturer
مصنعين|مصنعون|مصنعي = manufacturers
عملائنا|عملاؤنا|زبائننا = our customers
مراقبة جودة = quality control
أدنى كمية|طلب = minimum order
شنتشن|قوانغدونغ|تشجيانغ|شاندونغ|خنان|جيانغسو|تشنغتشو|نينغبو|خبي|دونغقوان|فوشان|قوانغتشو = a Chinese industrial city or province
iso|ce|sgs|rohs|fda = a certificate
فولاذ|صلب مقاوم = stainless steel
مقاوم|مقاومة|مضاد|مانع|مانعة تآكل|تسرب|اهتراء|صدأ|خدش|حرارة|صدمات = resistant to wear, heat and the like
مواصفات فنية = technical specifications
عمر خدمة|افتراضي|تشغيلي = service life
وصف|تفاصيل|اسم|ميزات|نوع|معلمات منتج = product description
رقم موديل|نموذج|طراز = model number
خيارات تخصيص = customisation options
قابل|قابلة تخصيص|استبدال|طي|إعادة = customisable, foldable and the like
سهل|سهلة|سهولة تنظيف|تركيب|صيانة|تشغيل|حمل = easy to clean, install and the like
bpa|pvc|pp|pe|abs|hdpe = a plastic
صديق|صديقة بيئة = eco-friendly
متانة|متين|متينة = durable
خفيف|خفيفة وزن = lightweight
تدوم|يدوم طويلا = long-lasting
عالية|عالي جودة = high-quality
جودة عالية = high quality
""",
            1: """
طحن = grinding
سحق = crushing
تكسير = breaking
محجر = quarry
آلة = machine
آلات = machines
تعويم = flotation
خبث|كلنكر = slag, clinker
ركام|حصى = aggregate, gravel
مسحوق = powder
غربلة = screening
تعدين = mining
خام = ore
حجر جيري = limestone
جرانيت|غرانيت|كوارتز|سيليكا|بازلت|دولوميت|باريت|بنتونيت|بوكسيت|كاولين|كالسيت|جبس = a mineral
منتج = product
منتجات = products
تصنيع = manufacturing
مصنع = factory
مواصفات = specifications
تغليف|تعبئة = packaging
توريد = supply
خط|خطوط إنتاج = production line
مواد = materials
علامة|علامات|علامتك تجارية = brand
صيانة = maintenance
معدات = equipment
جودة = quality
صين = China
سعة = capacity
مقاس|مقاسات|أحجام = sizes
تركيب = installation
صناعي|صناعية = industrial
عزل|معزول|معزولة = insulated
طلاء = coating
بلاستيك|بلاستيكية = plastic
فولاذ|فولاذية = steel
ألومنيوم|ألمنيوم = aluminium
سيليكون|مطاط|نايلون|بوليستر|بولي = silicone, rubber, nylon
سيراميك|زجاج = ceramic, glass
قماش|أقمشة = fabric
أنبوب|أنابيب = pipe
صمام|صمامات|مضخة|مضخات = valve, pump
فلتر|فلاتر|ترشيح|خرطوشة = filter
زجاجة|زجاجات|عبوة|عبوات = bottle
حاوية|حاويات|غطاء|أغطية = container, lid
كوب|أكواب|أوعية|علب = cup, box
كابل|كابلات|أسلاك = cable
مصباح|مصابيح = lamp
ألواح|صفائح = panels
قالب|قوالب = mould
براغي|محامل = screws, bearings
أكياس|حقائب = bags
""",
        },
        # Journalists, lawmakers and encyclopedias write about factories too. Catalogs do not write like this.
        "reporting": {
            1: """
قال|قالت = said
أكد|أكدت = confirmed
أوضح|أوضحت = explained
أضاف|أضافت = added
أشار|أشارت = pointed out
أعلن|أعلنت = announced
صرح|أفاد|أفادت|لفت = stated
أمس = yesterday
وزير = minister
وزارة = ministry
بلدية = municipality
أهالي|مواطنين|سكان = residents
رئيس = president
مدير = director
محافظة|ولاية|إمارة = province
مليون|مليار|ملايين = million
درهم|دينار|ريال|جنيه = a currency
قرار|مرسوم|لائحة = decision, decree
قرن = century
يحظر|يمنع|يعاقب = is forbidden
اشتراطات = requirements
ترخيص|مرخص|رخصة = licence
جهة|جهات مختصة|معنية = the competent authority
منشأة = establishment
""",
        },
        # Site menus, and the words that people type into a search engine.
        "search": {
            2: """
من نحن = about us
اتصل|اتصال|تواصل بنا|معنا|الآن = contact us
احجز|اطلب|اشترك|سجل|تسوق الآن = book, order or join now
سياسة خصوصية = privacy policy
شروط أحكام|استخدام = terms and conditions
أسئلة شائعة = frequent questions
تسجيل دخول|خروج = log in or out
خريطة موقع = site map
صفحة رئيسية = home page
اقرأ|قراءة|أكمل|عرض مزيد|قراءة = read more
حقوق محفوظة = rights reserved
أضف|إضافة سلة = add to cart
كلمات دلالية|مفتاحية = keywords
وسوم = tags
اون لاين = online
اونلاين = online
بث مباشر = live stream
بدون تقطيع = without buffering
خط ساخن = hotline
قطع غيار = spare parts
اضغط هنا = click here
أرخص = cheapest
أفضل شركة|شركات = best company
شركة|شركات تنظيف|مكافحة|نقل|كشف|عزل|تسليك|صيانة = cleaning or moving company
رقم|أرقام|مركز صيانة|توكيل|فني = service centre number
""",
            1: """
رئيسية = home
مدونة = blog
خدماتنا = our services
واتساب|واتس = WhatsApp
تحميل|تنزيل = download
مشاهدة = watch
مجانا = free
يوتيوب = YouTube
ألعاب = games
أفلام = films
أغاني = songs
مسلسل|مسلسلات = series
صور = pictures
خلفيات|رمزيات = wallpapers
منتدى|منتديات = forum
فنادق = hotels
عروض = offers
رخيص|رخيصة = cheap
توكيل = agency
مترجم|مدبلج = subtitled, dubbed
أجمل|أحلى|أحدث = prettiest, newest
شات = chat
mp|pdf|hd|apk = a file format
""",
        },
    }
)
GROUPS = TERMS.groups

# What exporters of any product say, on their own sites and on trade platforms. Only `default` looks for these.
TRADE_TERMS = Glossary(
    {
        "boilerplate": {
            3: f"""
شركة تجارية أو|أم {_MAKERS}|شركة, {_MAKERS} أو|أم شركة تجارية|تجارة = a trading company or a manufacturer?
نحن {_MAKERS}|{_SUPPLIERS}, نحن شركة مصنعة|تصنيع, باعتبارنا|بصفتنا {_MAKERS}|{_SUPPLIERS} = we are a manufacturer
{_MAKERS}|{_SUPPLIERS} محترف|محترفين|محترفون|مهنية|رائد|رائدين|موثوق|موثوقين = a leading manufacturer
مصانعنا, مصنع|ورشة خاص|خاصة بنا, جولة في مصنع, جولة مصنع = our own factory, factory tour
ساخنة علامات|كلمات|وسوم, علامات|وسم|وسوم|منتجات ساخنة, وسم صين = hot tags, hot products
مصنوع|مصنوعة في صين, صين مصنع|مصانع|جملة|مخصصة|مخصص, مصنع|مصانع صين = made in China, China factory
{_MAKERS}|{_SUPPLIERS} جملة|مخصصة|مخصص, جملة مخصصة|رخيصة|خصم|صين, طلبات|طلب سائبة|بالجملة = wholesale, custom
t t, l c, ويسترن يونيون باي, exw|cif|ddp|cfr = terms of payment and shipping
حزمة نقل, تفاصيل تغليف|تعبئة, تغليف|تعبئة وشحن|وتسليم, ميناء شحن|تحميل = packaging and delivery
رمز نظام منسق, hs code, اسم علامة تجارية, نموذج رقم = a trade platform's product table
تصنيع معدات|قطع أصلية, تصنيع تصميم شخصي|أصلي = OEM and ODM, spelt out
شعار|شعارات|لون|حجم|تغليف مخصص|مخصصة, شعارك خاص, حسب طلب عميل|عملاء = custom logo, colour or size
مباشرة|مباشر من مصنع, مصنع مباشرة|مباشر, أسعار مصنع = factory direct
اكتب|اترك|أرسل رسالتك, استفسار|استفسر الآن, طلب|اطلب اقتباس, اطلب عرض|عرضا سعر|أسعار = leave your message, inquire now
تصدير|تصدر|تصديرها إلى أكثر, عملاء جدد وقدامى, عملاء من جميع أنحاء = exported to over, customers old and new
مربح|مربحة للجانبين, علاقات|علاقة تجارية طويلة, جودة أولا = win-win cooperation, quality first
""",
        },
        "product": {
            2: """
لا تتردد|تترددوا في اتصال|تواصل, يرجى اتصال|تواصل بنا|معنا = feel free to contact us
يستخدم|تستخدم|استخدامها|استخدامه على نطاق واسع = widely used
إنتاج ضخم|كبير, قدرة|طاقة إنتاجية|إنتاج = mass production, capacity
مهلة|مهل إنتاج|زمنية, تسليم سريع, شروط دفع|تسليم = lead time, terms of payment
بحث وتطوير, فريقنا|مهندسينا|مهندسونا|خبرتنا = R&D, our team
ضمان|فحص|رقابة|اختبار جودة, مواد خام = quality assurance, raw materials
حلول|حل|خدمة|خدمات|تصميم|تصميمات|تصاميم مخصصة|مخصص = custom solutions
دقة|كفاءة|قوة|صلابة|متانة عالية, عالية|عالي دقة|كفاءة|قوة|أداء = high precision, efficiency or strength
أداء مستقر|ممتاز|موثوق, هيكل مدمج|بسيط, ضوضاء منخفضة, موفر|موفرة|توفير طاقة = stable, compact, energy-saving
فعالة|فعال|فعالية من حيث تكلفة = cost-effective
معالجة|تشطيب سطح|سطحية|أسطح, مجلفن|مجلفنة|سبائك = surface treatment, galvanised, alloy
جهد|طاقة|تيار مقنن|مقننة|مصنف|مصنفة|مقدر|مقدرة, وزن صافي|إجمالي = rated voltage, net weight
كرتون|منصات|صندوق|صناديق خشبي|خشبية|تصدير = export packing
cnc|plc|astm|din|pcs|led|ip65|iso9001|iso14001 = a standard or a unit
""",
        },
        # Regulations and tenders list products too.
        "reporting": {
            1: """
مادة أولى|ثانية|ثالثة|رابعة|خامسة, هذه لائحة, هذا نظام|قانون|قرار, لائحة فنية|تنفيذية = Article One, this regulation
هيئة|مجلس|لجنة|جمارك = authority, council
أحكام|يلتزم|تلتزم|مخالفة|مخالفات|عقوبات|بموجب = provisions, shall, violation
مناقصة|عطاء|عطاءات|كراسة = tender
""",
        },
    }
)
