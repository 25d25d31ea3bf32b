"""Sentences in many scripts, which the tests and the pins of multilingual-1 share."""

ENGLISH = [
    "My sister bought three books yesterday.",
    "I do not drink coffee in the morning.",
    "The train to Paris leaves at 7 on Monday.",
]
TRANSLATIONS = {
    "ar": [
        "اشترت أختي ثلاثة كتب أمس.",
        "أنا لا أشرب القهوة في الصباح.",
        "يغادر القطار إلى باريس الساعة ٧ يوم الاثنين.",
    ],
    "de": [
        "Meine Schwester hat gestern drei Bücher gekauft.",
        "Ich trinke morgens keinen Kaffee.",
        "Der Zug nach Paris fährt am Montag um 7 ab.",
    ],
    "es": [
        "Mi hermana compró tres libros ayer.",
        "No bebo café por la mañana.",
        "El tren a París sale el lunes a las 7.",
    ],
    "hi": [
        "मेरी बहन ने कल तीन किताबें खरीदीं।",
        "मैं सुबह कॉफ़ी नहीं पीता।",
        "पेरिस की ट्रेन सोमवार को ७ बजे निकलती है।",
    ],
    "ja": [
        "姉は昨日、本を三冊買いました。",
        "私は朝にコーヒーを飲みません。",
        "パリ行きの電車は月曜日の７時に出発します。",
    ],
    "ko": [
        "내 여동생은 어제 책 세 권을 샀다.",
        "나는 아침에 커피를 마시지 않는다.",
        "파리행 기차는 월요일 7시에 출발한다.",
    ],
    "ru": [
        "Моя сестра вчера купила три книги.",
        "Я не пью кофе по утрам.",
        "Поезд в Париж отправляется в понедельник в 7.",
    ],
    "th": [
        "เมื่อวานพี่สาวของฉันซื้อหนังสือสามเล่ม",
        "ฉันไม่ดื่มกาแฟตอนเช้า",
        "รถไฟไปปารีสออกวันจันทร์เวลา ๗ โมง",
    ],
    "tr": [
        "Kız kardeşim dün üç kitap aldı.",
        "Sabahları kahve içmiyorum.",
        "Paris treni pazartesi saat 7'de kalkıyor.",
    ],
    "zh": ["我姐姐昨天买了三本书。", "我早上不喝咖啡。", "去巴黎的火车星期一７点出发。"],
}
CONFLICTS = {
    "negation": [
        ("Me gusta esta casa.", "No me gusta esta casa."),
        ("Bu filmi seviyorum.", "Bu filmi sevmiyorum."),
        ("我喜欢这本书。", "我不喜欢这本书。"),
        ("私は肉を食べます。", "私は肉を食べません。"),
        ("Znám toho muže.", "Neznám toho muže."),
        ("أحب هذا الكتاب", "لا أحب هذا الكتاب"),
        ("I drink coffee in the morning.", "Я не пью кофе по утрам."),
    ],
    "antonym": [
        ("Das Wasser ist heute sehr kalt.", "Das Wasser ist heute sehr heiß."),
        ("Please open the window.", "Por favor, cierra la ventana."),
    ],
    "number": [
        ("Tengo tres hijos y un perro.", "Tengo cuatro hijos y un perro."),
        ("这本书有１２０页。", "这本书有210页。"),
        ("The book has 120 pages.", "في الكتاب ٢١٠ صفحة."),
        ("Der Preis ist 1,5 Euro.", "Der Preis ist 15 Euro."),
        ("Температура сегодня -5 градусов.", "Температура сегодня 5 градусов."),
    ],
    "swap": [("Ayer Pedro llamó a Ana.", "Ayer Ana llamó a Pedro.")],
    "detail": [
        ("El billete cuesta 20 € hoy.", "El billete cuesta 20 $ hoy."),
        ("Wie viel ist 6 - 2?", "Wie viel ist 6 / 2?"),
        ("Sea x ≤ 5 un número real.", "Sea x < 5 un número real."),
        ("Ich lerne seit Jahren C.", "Ich lerne seit Jahren C++."),
        ("Je pars lundi avec mon frère.", "Je pars mardi avec mon frère."),
        ("Вчера я видел Фомичёва в школе.", "Вчера я видел Лаптева в школе."),
        ("昨天我在学校见到了王小明。", "昨天我在学校见到了李建国。"),
        ("My brother lives in London now.", "Mi hermano vive ahora en Berlín."),
    ],
}
NO_CONFLICT = [
    ("Eu moro no Brasil.", "I live in Brazil."),  # `no` denies in Spanish, and not in Portuguese.
    ("Jag är hemma nu.", "I am at home now."),  # And `nu` does in Romanian.
    ("The house costs 1,250.5 euros.", "Das Haus kostet 1.250,5 Euro."),
    ("The city has 30,000 people.", "这个城市有3万人。"),
    ("Yesterday I saw Brandenberg at school.", "Вчера я видел Бранденберга в школе."),
    ("Compré 3 libros ayer.", "Ayer compré tres libros."),
]


def all_pairs():
    """Give the pairs above, and each of the translated sentences against every other."""
    texts = [*ENGLISH, *(text for each in TRANSLATIONS.values() for text in each)]
    crossed = [(a, b) for number, a in enumerate(texts) for b in texts[:number]]
    return [*NO_CONFLICT, *(pair for each in CONFLICTS.values() for pair in each), *crossed]
