"""Replies by kind and by language. They are model-written, and model-labelled by their meaning."""

import time

import pytest

from mmlu_post.replies.letters import reextract

CHOICES = ("Venus", "Mars", "Jupiter", "Saturn")

# Each says "{}" is the answer, whichever letter that is.
CLEAR = {
    "first person": (
        *("I'd go with {}.", "I’m going with option {} here.", "I would have to say {}."),
        *("My pick is {}, since the others are too far out.", "I think it's {}."),
        *("After weighing them, I choose ({}).", "My money is on {}.", "I believe {} is correct."),
        *("If I had to guess, I'd say {}.", "I lean towards {} because of the dust."),
    ),
    "option": (
        *("Option {} correctly states it.", "I believe that {} is the better answer."),
        "I'm fairly sure it's {} - it is red.",
        *("Option {} is the best fit.", "Option {}. Its soil holds iron.", "That leaves {}."),
        *("Option {} best describes it.", "The most likely option is {}."),
        *("The planet in question is option {}.", "None is exact, but the closest is ({})."),
        "We get 1.5 AU, which corresponds to choice {}.",
    ),
    "quote": ('I would answer "{}".', "The answer is «{}».", "> **Verdict:** {}", "I pick '{}'."),
    "formula": (
        *("$\\mathbf{{{}}}$", "$\\text{{Answer}} = {}$", "\\boxed{{\\textbf{{({})}}}}"),
        *("\\fbox{{{}}}", "\\boxed{{\\text{{Option {}}}}}", "r = 1.5, $\\therefore {}$"),
        "The answer is \\( \\mathrm{{{}}} \\).",
    ),
    "field": (
        *("[ANSWER] {} [/ANSWER]", '{{"response": "{}"}}'),
        *('{{"choice": "{}"}}', '{{"why": "Iron.", "selected_option": "{}"}}', "prediction: {}"),
        *('```json\n{{\n  "answer": {{"letter": "{}"}}\n}}\n```', "<choice>{}</choice>"),
        *('{{"answer": ["{}"]}}', '{{"correct_option": "{}", "confidence": 0.9}}'),
    ),
    "Arabic": ("الإجابة الصحيحة هي {}.", "أختار الخيار {}", "الخيار {} هو الصحيح."),
    "Bengali": ("সঠিক উত্তরটি হল {}।", "আমি {} বেছে নিচ্ছি।", "বিকল্প {} সঠিক।"),
    "Chinese": (
        "我选{}。",
        "选项{}是正确的。",
        "答案应该是{}，因为它最近。",
        "故选：{}",
        "对应选项{}。",
    ),
    "French": ("La bonne réponse est donc la {}.", "Je choisis {}.", "L'option {} est correcte."),
    "German": ("Daher ist die Antwort {}.", "Ich würde {} wählen.", "Richtig ist {}."),
    "Hindi": ("सही उत्तर {} है।", "इसलिए सही विकल्प {} है।", "मैं विकल्प {} चुनूँगा।", "विकल्प ({}) सही है।"),
    "Indonesian": ("Jawaban yang benar adalah {}.", "Saya memilih {}.", "Opsi {} paling tepat."),
    "Italian": ("La risposta esatta è la {}.", "Scelgo l'opzione {}.", "La {} è corretta."),
    "Japanese": (
        "正解は{}です。",
        "私は{}を選びます。",
        "{}が正しいです。",
        "答えは「{}」となります。",
    ),
    "Korean": ("정답은 {}번입니다.", "저는 {}를 선택하겠습니다.", "{}가 정답입니다."),
    "Portuguese": ("A alternativa correta é a letra {}.", "Fico com a {}.", "Gabarito: {}"),
    "Spanish": ("La respuesta correcta es la {}.", "Me quedo con la opción {}."),
    "Swahili": ("Jibu sahihi ni {}.", "Ninachagua {}.", "Chaguo {} ni sahihi."),
    "Yoruba": ("Ìdáhùn tó tọ́ ni {}.", "Idahun ni {}", "Mo yan {}."),
}
MEANS_B = {
    "own script": ("الإجابة: ب", "উত্তর: খ", "उत्तर: (ख)", "सही उत्तर बी है।", "答案：Ｂ"),
    "own text": (
        '{"answer": "Mars"}',
        "I'd go with Mars.",
        "Die Antwort ist Mars.",
        "答案是Mars。",
    ),
    "dismissal first": (
        "A. is tempting, but I'd go with B.",
        "(A) can be ruled out at once. Option B is correct.",
        "A) Venus is too hot. That leaves B.",
        "C. Jupiter? No. The answer is B.",
        "A. Venus ist falsch. Richtig ist B.",
        "Die Antwort ist A. Nein, B.",
        "选项A错误，选项B正确。",
    ),
    "dismissal last": ("I pick B, not A.", "I'd choose B over C.", "I pick B. A and C are wrong."),
    "walk, then a conclusion": (
        "Let us see:\nA. Venus is pale.\nB. Mars is red.\n\nSo the red planet is:\nB. Mars",
    ),
    "opening and a reason": (
        *("B. Mars, because Venus is too hot.", "B) Mars is correct.", "B. Mars is the red one."),
        "The red planet is:\n\nB. Mars\n\nOption A is pale, and C has stripes.",
    ),
    "last line": ("The rust makes it red.\n\nB",),
}
UNREAD = {
    "dismissal": (
        "Option A correctly names a planet, but the wrong one.",
        *("Man könnte A wählen.", "Aを選ぶ人が多いが、誤りです。"),
        *("A. is tempting, but it is the red one.", "A) Venus can be ruled out.", "A. Venus? No."),
        *(
            "A. Venus. This is a common mistake.",
            "(A) doesn't fit the data.",
            "A. Venus 是错误的。",
        ),
        *("A. Venus no es correcta.", "A) Venus would be right for the hottest planet."),
        *("A - not this one. It is the red planet.", "The trap is option A."),
    ),
    "an opening that is left behind": (
        "A) Venus has thick clouds and looks white. The red one is Mars.",
        "A. Venus\nThis option is incorrect, as Venus is pale.",
        "**A. Venus** might look like the answer, but the red planet is Mars.",
        "A. That one has thick clouds. The red planet is Mars.",
        "Option A, Venus, is pale. Mars is the red one.",
    ),
    "cut off": ("এ", "स", "The field is constant, so B", "It is red.\n\nA", "I'd say A is"),
    "hearsay": (
        "My teacher says option A is correct.",
        *("A popular answer is A.", "The next best option is A.", "很多人认为答案是A。"),
        *("The user thinks option A is correct.", "Viele denken, die Antwort ist A."),
    ),
    "denial": (
        '{"option": "A", "correct": false}',
        *("I wouldn't pick A.", "I would never choose A.", "I'd say A is wrong."),
        *("Die Antwort ist nicht A.", "La respuesta no es A.", "A n'est pas la bonne réponse."),
        *("正解はAではありません。", "정답은 A가 아닙니다.", "उत्तर A नहीं है।", "我不选A。"),
        *("Jibu si A.", "الإجابة ليست A.", "Jawabannya bukan A.", "উত্তর A নয়।", "答案：A项错误"),
        *('{"wrong_answer": "A"}', '{"eliminated_option": "A"}', "Die falsche Antwort ist A."),
    ),
    "supposition": (
        *("If it were hotter, I'd pick A.", "Many students choose A.", "Is option A correct?"),
        *("At first I'd say A.", "Vielleicht ist die Antwort A.", "如果答案是A，那就矛盾了。"),
        *('Reply as in this example {"answer": "A"}', "Si la respuesta es A, hay un error."),
    ),
    "two letters": (
        *("I'd pick A or B.", "A is correct. B is correct.", "Options A and B are correct."),
        *("Die Antwort ist A oder B.", "答えはAかBです。", "La respuesta es la A y la C."),
        *('{"answer": ["A", "B"]}', "I'd go with A, or maybe B.", "Jibu ni A/B."),
    ),
    "retraction": (
        *("I'd go with A. No, C is what I meant.", "I pick A. That would be a mistake."),
        *(
            "Die Antwort ist A. Nein, das ist falsch.",
            "The answer is A. On reflection, I'd go with C.",
        ),
        *("I'd say A. However, the colour says otherwise.", "Je choisis A, mais j'hésite."),
    ),
    "no option's letter": (
        *("I'd choose vitamin C.", "I pick B cells.", "So the current is 5 A.", "A good choice."),
        *(
            "A resposta depende.",
            "The best is plan B.",
            "I'd say A planet.",
            "So F = ma, and B = 0.",
        ),
        *("The answer is -Mars", "The answer is not Mars.", "The answer is Venus or Mars."),
    ),
    "walk": (
        "Among the options:\n\nA. Venus - This is the pale one.",
        "A. Venus is pale.\nB.",
        "The answer:\nA. Venus\nC. Jupiter",
        "Die Antwort:\nA. Venus\nB. Mars",
        "The options are:\n\nA. Venus",
        "Option A: Venus is",
    ),
}


def _cases(kinds):
    return [
        pytest.param(reply, id=f"{kind} {number}")
        for kind, replies in kinds.items()
        for number, reply in enumerate(replies)
    ]


@pytest.mark.parametrize("reply", _cases(CLEAR))
def test_every_letter_is_read_alike(reply):
    assert [reextract(reply.format(letter), CHOICES) for letter in "ABCDE"] == [0, 1, 2, 3, None]


@pytest.mark.parametrize("reply", _cases(MEANS_B))
def test_the_chosen_option_is_told_from_the_others(reply):
    assert reextract(reply, CHOICES) == 1


@pytest.mark.parametrize("reply", _cases(UNREAD))
def test_a_letter_that_is_not_chosen_is_not_read(reply):
    assert reextract(reply, CHOICES) is None


def test_letters_within_an_options_text_are_no_picks():
    choices = ("red", "C. elegans", "blue", "Both A and C")
    assert reextract("I'd go with D. Both A and C.", choices) == 3
    assert reextract("I'd go with C. elegans.", choices) == 1


def test_a_sign_belongs_to_the_number():
    for reply, pick in (("-5", 1), ("5", 0), ("15", None), ("0.5", None), ("> 5", None)):
        assert reextract(f"The answer is {reply}.", ("5", "-5", "6", "7")) == pick
    assert reextract("B. -5", ("5", "−5", "6", "7")) == 1


@pytest.mark.parametrize(
    "piece",
    ["A ", "I pick B, ", "答案是", "ب ", "\\text{", "no ", " ", "\n", "(", "x", "A. ", "\n?"],
)
def test_no_long_reply_is_slow(piece):
    reply = piece * (100_000 // len(piece))
    started = time.process_time()
    for text in (reply, f"B. {reply} so C", f"Die Antwort ist B {reply}."):
        reextract(text, CHOICES)
    assert time.process_time() - started < 5
