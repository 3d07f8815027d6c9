"""The words that replies are read by, in English, the languages of MMMLU and a little Russian.

Each entry is a choice of lower-case regular expressions, without capturing groups. All languages
are tried at once, since replies mix them, and a word gets the first role that has it.
"""

from typing import NamedTuple

# Unlike \w, with the marks of Yoruba, Hindi and Bengali, and without the unspaced scripts.
IN_WORD = "[0-9A-Za-zÀ-ɏ\u0300-\u036fа-я\u0621-\u065f\u0900-\u09ffḀ-ỿ]"


class Language(NamedTuple):
    wrong: str = ""  # Dismisses an option, or praises it in order to.
    choose: str = ""  # In the first person, before the letter.
    picked: str = ""  # Likewise, after it.
    fits: str = ""  # Praises the letter before it, whatever follows.
    points: str = ""  # As a result does to an option.
    so: str = ""  # Draws a conclusion or gives an opinion.
    because: str = ""
    unsure: str = ""  # Supposes, or reports what others say.
    but: str = ""
    final: str = ""
    answer: str = ""
    right: str = ""
    option: str = ""
    no: str = ""
    be: str = ""
    either: str = ""  # Joins two letters.
    it: str = ""
    filler: str = ""  # Articles and adverbs, which change nothing.


_I = r"(?:i|we|let)(?:'\w+)?(?: (?:would|will|should|must|am|are|have|to|going|inclined|me|\w+ly))*"
LANGUAGES = (
    Language(  # English
        wrong=r"wrong|incorrect|false|tempt\w+|distractor|trap|misconception|mistaken?|misleading"
        r"|unlikely|implausible|least|worst|naive|popular (?:answer|choice)|(?:second|next)[ -]best"
        r"|ruled? out|eliminated?|excluded?|discard\w*|reject\w*|dismiss\w*|fails?"
        r"|(?:is|are) (?:too|out)|at first (?:glance|sight)"
        r"|(?:seems|looks|sounds|appears) (?:plausible|right|correct|attractive|reasonable|good)"
        "|would be (?:right|correct) (?:for|if)",
        choose=rf"{_I} (?:(?:go|going|stick|sticking) (?:with|for)|pick(?:ing)?|choos(?:e|ing)"
        r"|chose|take|prefer|select(?:ing)?|say|guess(?:ing)?|answer|mark|vote(?: for)?|opt for"
        r"|(?:settle|bet) on|(?:lean|switch)(?:ing)? to(?:wards?)?)"
        r"|my (?:final |best )?(?:pick|choice|guess|bet|vote|money)(?: is on| goes to)?"
        r"|(?:that|this|which) leaves(?: us with)?",
        fits=r"best (?:describes|fits|explains|matches|captures|reflects)|fits(?: best)?(?=\.)"
        r"|makes (?:the )?most sense|correctly \w+s",
        points="(?:point|correspond|lead)(?:s|ing)? to|match(?:es|ing)",
        so=r"so|thus|hence|therefore|by (?:process of )?elimination|go(?:ing)? with|actually"
        r"|i(?: think| believe| mean| conclude|(?:'m| am)(?: \w+ly)? (?:sure|confident|certain))"
        r"(?: that)?|if i had to \w+",
        because="because|since|as|given|due to",
        unsure=r"maybe|perhaps|possibly|might|could|may|if|unless|whether|suppos\w+|assum\w+|doubt"
        "|claims?|argue|thought|thinks?|says|believes|some|many|others|students|people"
        "|example|initial(?:ly)?|originally|at first|each|find|determine|identify",
        but="but|however|yet|although|though|except",
        final="final|selected|chosen|predicted",
        answer=r"(?:final|correct)?answer"
        r"|(?:ans|solution|result|response|label|verdict|prediction|selection|conclusion)"
        r"(?=\W{0,3}[:=>])",
        right="(?:correct|right|best|better|closest|most (?:accurate|appropriate|likely|suitable))"
        "(?: one| fit| match| guess)?",
        option="option|choice|letter|alternative",
        no=r"no|nope|not|never|neither|nor|cannot|\w+n't|unlike"
        r"|(?:rather than|instead of|over)(?= \W*(?:§|$))",
        be="(?:is|'s|are|was|were|(?:would|should|must|will|(?:would have|has|seems) to) be|seems)"
        "(?!$)",  # Not where the reply is cut off.
        either="or|and",
        it="it|this|that|which",
        filler="the|my|also|clearly|definitely|then|indeed|probably|here|only",
    ),
    Language(  # Arabic, where "and", "so" and "the" are prefixes.
        wrong="خطأ|(?:ال)?خاطئة?|مستبعدة?|نستبعد|يبدو",
        choose="[وف]?س?(?:أختار|اختار|نختار|أرجح)|اختياري",
        so="إذن|لذلك|لذا|و?بالتالي|أعتقد أن(?:ها?)?",
        because=r"لأن\w*|حيث",
        unsure="إذا|لو|ربما|قد|هل|إما",
        but=r"و?لكن\w*",
        final="النهائية?",
        answer="[وف]?(?:ال)?(?:[إا]جاب(?:ة|تي)|جواب)",
        right="(?:ال)?(?:صحيحة?|أصح|أنسب|أفضل|صواب)",
        option="[وف]?(?:ال)?(?:خيار|اختيار|حرف|بديل)",
        no="[وف]?(?:ليست?|لا|لن|غير)",
        be="هي|هو",
        either="أو|او|أم|و",
    ),
    Language(  # Bengali
        wrong="ভুল",
        picked="বেছে নি(?:চ্ছি|লাম|ব)|নির্বাচন কর(?:ছি|লাম|ব)",
        so="সুতরাং|অতএব|তাই",
        because="কারণ",
        unsure="যদি|হতে পারে",
        but="কিন্তু|তবে",
        final="চূড\u09bcান্ত",
        answer="উত্তর(?:টি)?",
        right="সঠিক|ঠিক",
        option="বিকল্প(?:টি)?|অপশন",
        no="নয\u09bc|না",
        be="হলো?|হবে|হচ্ছে",
        either="অথবা|বা|কিংবা|এবং|ও",
        filler="কে|ই",
    ),
    Language(  # Chinese
        wrong="[错錯]|排除|看似",
        choose="(?:我们?|故|应该?|應該?|因此|所以|本题|答案),?[会會]?[选選](?![项項])[择擇]?",
        fits="最[为為能]?(?:符合|准确)",
        points="[对對][应應]",
        so="所以|因此|综上所述|其[实實]|故|我[认認][为為]",
        because="因[为為]",
        unsure="如果|假[设如]|若|也许|[有多]人|以[为為]",
        but="但是?|然而|而是",
        final="最[终終]",
        answer="答案|答(?=:)",
        right="正[确確]|最佳|符合题意|最合[适適]|最恰[当當]|最接近",
        option="[选選][项項择擇]|[项項]",
        no="不|并非",
        be="(?:应该?|應該?|就)?[是为為]",
        either="或者?|和|与|还是|及",
        it="[这這]个?",
        filler="的",
    ),
    Language(  # French
        wrong=r"fau(?:x|sse)|incorrecte?|mauvaise?|écart[ée]\w*|exclue?|éliminée?|tentante?"
        "|semble(?! être)",
        choose="je (?:choisi(?:s|rais)|dirais|retiens|réponds|penche pour)|j'opte(?:rais)? pour"
        "|mon choix(?: se porte sur)?",
        points="correspond à",
        so="donc|ainsi|je (?:pense|crois) que",
        because="car|parce|puisque",
        unsure="si|peut-être|pourrait|certains",
        but="mais|cependant",
        final="finale",
        answer="réponse",
        right="correcte?|bon(?:ne)?|exacte?|juste|meilleure?",
        option="option|choix|proposition|lettre",
        no=r"non|pas|ne|n'\w+",
        be="est|serait|sera",
        either="ou|et",
        it="c'",
        filler="la|le|l'|bien",
    ),
    Language(  # German
        wrong="falsche?|scheidet|ausgeschlossen|verlockend|klingt|scheint",
        choose="(?:ich (?:wähle|nehme|tippe|entscheide)|(?:wähle|nehme|tippe|entscheide) ich)"
        "(?: mich)?(?: daher| also)?(?: für| auf)?|meine wahl(?: fällt auf)?",
        picked=r"(?:wählen|nehmen)(?=\.)",  # As in "ich würde B wählen".
        points="entspricht",
        so="somit|daher|folglich|ich (?:denke|glaube)",
        because="weil|da|denn",
        unsure="wenn|falls|ob|vielleicht|könnte|manche|viele",
        but="aber|jedoch|sondern",
        final="endgültige",
        answer="antwort|lösung(?=:)",
        right="richtige?|korrekte?|beste|zutreffende?|stimmt|trifft zu",
        option="option|antwortmöglichkeit|buchstabe",
        no="nein|nicht|keine?|weder",
        be="ist|lautet|wäre",
        either="oder|und",
        it="das",
        filler="die|der|hier",
    ),
    Language(  # Hindi
        wrong="ग\u093c?लत|असत्य",
        picked="चुन(?:ू[ँं]ग[ाी]|त[ाी])|चयन कर(?:ू[ँं]ग[ाी]|त[ाी])",
        so="अत:|अतः|इसलिए",
        because="क्योंकि",
        unsure="यदि|अगर|शायद|सकता",
        but="लेकिन|परंतु|किंतु",
        final="अंतिम",
        answer="उत्तर|जवाब",
        right="सही|उपयुक्त",
        option="विकल्प",
        no="नहीं",
        be="है|होगा",
        either="या|अथवा|और",
        it="यह",
        filler="को|का|ही",
    ),
    Language(  # Indonesian
        wrong=r"salah(?! satu)|keliru|tampak\w*",
        choose="saya (?:akan )?(?:memilih|pilih)|pilihan saya",
        so="jadi|maka|menurut saya",
        because="karena|sebab",
        unsure="jika|kalau|mungkin|apakah",
        but="tetapi|tapi|namun",
        final="akhir",
        answer="jawaban(?:nya)?",
        right="benar|tepat|sesuai",
        option="pilihan|opsi|huruf",
        no="bukan|tidak|kurang",
        be="adalah|ialah|yaitu|merupakan",
        either="atau|dan",
        filler="yang|paling",
    ),
    Language(  # Italian
        wrong=r"sbagliat[ao]|errat[ao]|esclu[sd]\w+|sembra",
        choose="scelgo|sceglierei|direi|opto per|mia scelta",
        points="corrisponde all?[a']",
        so="quindi|dunque|pertanto|secondo me",
        because="perché|poiché",
        unsure="se (?:la|fosse)|forse|potrebbe|alcuni",
        but="ma|però|tuttavia",
        answer="risposta",
        right="corrett[ao]|giust[ao]|esatt[ao]|migliore",
        option="opzione|scelta|lettera|alternativa",
        no="non",
        be="è|sarebbe",
        either="o|oppure|e",
        filler="la|l'|quella",
    ),
    Language(  # Japanese
        wrong="誤[りっ]|間違|違[いう]|不正解|不適切|一見|除外",
        picked="を選(?:びます|択します|ぶ(?=。))|にします",
        so="したがって|よって|つまり",
        because="なぜなら",
        unsure="もし|かもしれ|なら(?!、)|とすると|ですか",
        but="しかし|ですが",
        final="最終的?",
        answer="答え|正解|正答|回答|解答",
        right="正しい|(?:最も)?適切",
        option="選択肢",
        no="では(?:な|ありません)|ません|くない",
        be="は|が|です|である|[にと]なります|だと(?:思い|考え)ます",
        either="か|または|と|や",
        it="これ",
        filler="もの|な|の",
    ),
    Language(  # Korean
        wrong="틀[렸린립]|오답|제외",
        picked="[을를] (?:선택(?:하겠|합니|한다)|고르겠|고릅)",
        so="따라서|그러므로",
        because="왜냐하면",
        unsure="만약|라면|아마|수도",
        but="하지만|그러나",
        final="최종",
        answer="정답|답변|답",
        right="옳(?:은|습니다)|맞(?:는|습니다)|올바른|적절(?:한|합니다)",
        option="선택지|보기|옵션|번",
        no="아[니닙닌]|않",
        be="입니다|이다|이?[예에]요|이?라고 생각합니다|은|는|이(?!나)|가(?!장)",
        either="또는|혹은|이?나|와|과",
        filler="것|가장",
    ),
    Language(  # Portuguese
        wrong="errad[ao]|incorret[ao]|descartad[ao]|parece",
        choose="escolho|escolheria|fico com|marcaria|diria|opto pela|minha escolha",
        points="corresponde [àa]",
        so="portanto|logo|então|acho que",
        because="porque|pois",
        unsure="se (?:a|o|fosse)|talvez|pode ser|poderia|alguns",
        but="mas|porém",
        answer="resposta|gabarito",
        right="corret[ao]|cert[ao]|melhor",
        option="opção|alternativa|letra",
        no="não|nem",
        be="é|está|seria",
        either="ou|e",
        filler="a",
    ),
    Language(  # Russian
        answer="ответ", be="будет", no="не", either="или"
    ),
    Language(  # Spanish
        wrong=r"incorrect[ao]|fals[ao]|erróne[ao]|descart\w+|tentadora?|parece",
        choose="elijo|escojo|elegiría|escogería|diría|me quedo con|opto por|me inclino por"
        "|mi elección",
        points="corresponde al?",
        so="por (?:lo )?tanto|así que|entonces|creo que",
        because="porque|ya que|pues",
        unsure="si|quizás?|tal vez|podría|algunos",
        but="pero|sino|sin embargo",
        answer="respuesta",
        right="correct[ao]|acertad[ao]|adecuada|mejor",
        option="opción|inciso|letra|alternativa",
        no="no",
        be="es|sería",
        either="o|y",
        filler="la|el",
    ),
    Language(  # Swahili
        wrong="kosa|makosa",
        choose="(?:nina|na|nita|ninge|nime)chagua|chaguo langu",
        so="kwa hiv?yo|hivyo|nadhani",
        because="kwa sababu|kwani",
        unsure="ikiwa|labda|huenda",
        but="lakini",
        answer="jibu",
        right="sahihi|bora",
        option="chaguo|herufi",
        no="siy?o|si(?= sahihi)",
        be="ni|ndi[ly]o",
        either="au|na",
    ),
    Language(  # Yoruba, whose tone marks are often left out.
        wrong="[aà][sṣ][iì][sṣ]e",
        choose="(?:mo|m[aà][aá]|[eè]mi y[oó][oò]) (?:yan|m[uú])",
        so="n[ií]tor[ií] n[aá][aà]",
        because="n[ií]tor[ií]",
        unsure="b[oó]y[aá]",
        but="[sṣ][uù]gb[oọ]\u0301?n",
        answer="[iì]d[aá]h[uù]n",
        right="tọ\u0301?|t[oọ]\u0300?n[aà]|p[eé]ye",
        option="[aà][sṣ][aà]y[aà]n",
        no="k[oò]|k[iì] [ií]|kọ\u0301",
        be="ni|jẹ\u0301?",
        either="t[aà]b[ií]|[aà]ti",
        filler="ó|t[ií]|tó",
    ),
)
