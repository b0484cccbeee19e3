"""The words that only hold a sentence together, in languages other than English.

They are written as search reads them: in lower case, without accents, and cut at apostrophes and hyphens.
"""

import re

_LISTS = {
    "de": """aber alle als also am an auch auf aus bei beim bin bis bist da damit dann darf das dass dein
        deine dem den denn der des dich die diese diesem diesen dieser dieses dir doch du durch eigentlich ein
        eine einem einen einer eines er es etwas fur gibt hab habe haben hast hat hatte ich ihm ihn ihnen ihr
        ihre ihrem ihren ihrer im in ins ist ja kann kannst kein keine keinen konnen man mein meine meinem
        meinen meiner meines mich mir mit muss mussen nach nicht noch nur ob oder schon sehr sein seine seinem
        seinen seiner seit sich sie sind so soll sollen sollte uber um und uns unser unsere unserem unseren
        unserer vom von vor wann war waren warum was welche welchem welchen welcher welches wem wen wenn wer
        werde werden wie wieso wir wird wo wofur woher wohin womit woran worauf woruber wovon wovor wurde zu
        zum zur""",
    "es": """a adonde al algo algun alguna alguno como con cual cuales cuando cuanta cuantas cuanto cuantos de
        del desde donde el ella ellos en entre era eres es esa ese eso esta estamos estan estas este esto
        estoy fue fui ha han has hasta hay he la las le les lo los mas me mi mis muy ni no nos nuestra nuestro
        o para pero por porque puede puedo que quien quienes se ser si sin sobre somos son soy su sus tambien
        te tenemos tengo tiene tienes tu tus un una unas uno unos usted y ya yo""",
    "fr": """a ai as au aussi aux avec avez avoir avons c ca ce ces cet cette chez combien comment d dans de
        depuis des dois doit dont du elle elles en es est et etais etait ete etre faut il ils j je l la
        laquelle le lequel les leur leurs lui m ma mais me mes moi mon n ne nos notre nous on ont ou par pas
        peut peux plus pour pourquoi qu quand que quel quelle quelles quels qui quoi s sa se ses si son sont
        suis sur t ta te tes toi ton tres tu un une vos votre vous y""",
    "it": """a abbiamo ai al alla alle che chi ci come con cosa d da dal dalla dei del della delle di dove e
        gli ha hai hanno ho i il in io l la le lo ma mi mia mie miei mio nel nella non o per perche piu qual
        quale quali quando quanti quanto se si sono su sua sul sulla suo ti tu un una uno""",
    "nl": """aan als ben bij dat de deze die dit een en er haar heb hebben heeft het hij hoe hoeveel ik in is
        je kan me met mij mijn moet naar niet of om ons onze ook op te uit van voor waar waarom wanneer was
        wat we welk welke wie wij ze zijn""",
    "pt": """a ao aos as com como da das de do dos e ela ele em essa esse esta este estou eu foi mais mas me
        meu meus minha minhas na nao nas no nos o onde os ou para pela pelo por quais qual quando quanto
        quantos que quem sao se seu sou sua tem tenho um uma voce""",
}
FUNCTION_WORDS = tuple(frozenset(words.split()) for words in _LISTS.values())

# Without spaces a word's edges are unknown, so these are the forms that are seldom part of another word.
JAPANESE_GRAMMAR = re.compile(
    r"(?:[私僕俺何誰]|わたし|あなた|どんな|どちら|どこ|どれ|どの|どう|いつ|いくつ|いくら|だれ)[はがのにと]?"
    r"|(?:し?[てで]い|あり|し)?(?:ます|ました|ません|ましょう)か?|(?:です|でした|でしょう)か?|し?[てで]い[るた]|ください|について|を"
    r"|(?<![ぁ-ゖ])(?:[にでと]は|から|まで|[はがのにでとへも])(?![ぁ-ゖ])"
)
