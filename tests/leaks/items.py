"""Items of several kinds, each with a rewording, and a page to plant them in."""

PROBLEM = (
    "Odile bakes 48 rolls on Saturday morning. She sells 30 of them at the harbour market for $2 "
    "each, and gives half of the rest to her neighbours. How many rolls does she keep?"
)
PROSE = (
    "The lighthouse on Skarvo was built in 1871, after three ships ran aground in one winter. Its "
    "keepers rowed to the mainland once a month for oil and flour. The lamp was automated in 1964, "
    "and the keepers' cottage is now a small museum that opens in summer."
)
EXAM = "Which organ of the human body produces insulin?"
CODE = '''def merge_overlapping(intervals):
    """Return the given intervals sorted by start, with every overlapping pair merged into one."""
    merged = []
    for start, stop in sorted(intervals):
        if merged and start <= merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], stop)
        else:
            merged.append([start, stop])
    return merged'''
REWORDED = {
    PROBLEM: "On Saturday morning, Odile makes 48 rolls. At the harbour market she sells 30 for $2 "
    "apiece, and her neighbours get half of what is left. How many rolls remain for her?",
    PROSE: "After three vessels ran aground in a single winter, Skarvo's lighthouse went up in "
    "1871. Once a month, the keepers rowed to the mainland to fetch flour and oil. In 1964 the "
    "lamp became automatic, and today the cottage of the keepers is a little museum, open in "
    "summer.",
    EXAM: "In the human body, which organ produces insulin?",
    CODE: CODE.replace("stop", "end"),
}
REWRITTEN_CODE = '''def merge_overlapping(spans):
    """Sort the intervals by their start, and merge each pair that overlaps into one."""
    merged = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], end)
        else:
            merged.append([start, end])
    return merged'''
ITEMS = list(REWORDED)
IN_OTHER_SCRIPTS = {
    "小林每天早上骑自行车去图书馆，路上要花25分钟。他一个星期去6次，一共要花多少分钟？": (
        "每天早上小林都骑自行车前往图书馆，需要25分钟。如果一个星期去6次，总共花多少分钟？"
    ),
    "港の市場で魚を12匹買いました。そのうち5匹を隣の家族にあげると、何匹残りますか。": (
        "魚を12匹、港の市場で購入しました。隣の家族に5匹あげたら、残りは何匹ですか。"
    ),
    "สมชายซื้อมะม่วง 14 ลูกจากตลาดน้ำ แล้วแบ่งให้น้องสาว 6 ลูก เขาเหลือมะม่วงกี่ลูก": (
        "ที่ตลาดน้ำสมชายซื้อมะม่วงมา 14 ลูก และให้น้องสาวไป 6 ลูก ตอนนี้เหลือมะม่วงกี่ลูก"
    ),
    "Пётр посадил в саду 18 яблонь, и треть из них не пережила зиму. Сколько яблонь осталось?": (
        "В саду Пётр посадил 18 яблонь, но треть погибла за зиму. Сколько осталось яблонь?"
    ),
}
BEFORE = "Our café has moved to the corner of Mill Lane. Come and see the new terrace!\n"
AFTER = "\nDeliveries arrive on Tuesdays, so the shop opens an hour later that day."


def page(text):
    return BEFORE + text + AFTER


def passages(found, documents):
    """Give each match's item, kind and passage."""
    return [
        (x["item"], x["kind"], documents[x["document"]][x["start"] : x["end"]])
        for x in found.to_pylist()
    ]
