"""Words with which pages, in many languages, open the things that are set among their content.

The training pages are mostly in English and German. A cue carries what the model learns from "Read more" over
to "Czytaj też". Each cue is one word or two, and a space inside one is written `_`.
"""

import numpy as np

from extractors.reader.tokens import Bags
from extractors.reader.tree import Array

CUES = {
    "see_also": """read_more read_also also_read read_next see_also related recommended you_may you_might
        more_from more_on more_stories most_read popular trending latest further_reading previous
        weiterlesen auch_lesen lesen_sie lies_auch lesetipp auch_interessant interessieren mehr_zum mehr_zu
        mehr_dazu mehr_aus mehr_themen ähnliche verwandte siehe_auch meistgelesen neueste passend_dazu gelesen
        lire_aussi lire_également voir_aussi même_sujet similaires lire_la aimerez lea_también lee_también
        leer_más leer_también lee_más lea_además vea_también ver_también ver_más puede_interesar puedes_ver
        podría_interesar relacionadas relacionados recomendamos mira_también leia_também leia_mais veja_também
        saiba_mais leggi_anche correlati interessarti lees_ook lees_meer gerelateerd zie_ook czytaj przeczytaj
        zobacz dowiedz polecamy läs_också läs_mer les_også læs_også lue_myös lue_lisää čtěte přečtěte
        související kapcsolódó citește ilgili baca_juga xem_thêm читайте читать_также смотрите_также по_теме
        похожие διαβάστε اقرأ ذات_صلة بیشتر_بخوانید עוד_בנושא पढ़ें পড়ুন
        相关 相關 推荐 延伸 関連 관련기사 관련""",
    "contact": """contact contacts more_information further_information phone tel fax email e-mail kontakt
        ansprechpartner ansprechpartnerin pressekontakt weitere_informationen weitere_infos weiterführende
        telefon renseignements téléphone contacto más_información teléfono contato contatti meer_informatie
        więcej_informacji lisätietoja iletişim контакты телефон επικοινωνία اتصل 联系 問い 문의""",
    "credit": """photo photos photograph image credit credits source sources getty reuters afp shutterstock
        unsplash istock courtesy illustration foto fotos bild bildquelle quelle quellen abbildung abb grafik
        dpa imago pixabay symbolbild screenshot crédit crédits fuente imagen crédito efe fonte imagem ansa
        bron beeld fot źródło zdjęcie källa kilde kuva zdroj kaynak sumber фото источник πηγή المصدر צילום
        来源 來源 写真 出典 사진 출처""",
    "follow": """subscribe newsletter sign_up follow_us follow donate support_us patreon subscription
        abonnieren abonniere abo folge_uns folgen_sie unterstütze unterstützen spenden anmelden registrieren
        abonnez abonner abonnés suivez inscrivez soutenez suscríbete suscribite suscripción síguenos boletín
        assine inscreva siga iscriviti abbonati seguici nieuwsbrief abonneer volg_ons zapisz subskrybuj
        obserwuj wesprzyj prenumerera tilaa abone подписывайтесь подпишитесь подписаться اشترك تابعونا
        订阅 訂閱 关注 購読 구독""",
    "share": """share tweet facebook twitter whatsapp pinterest linkedin instagram telegram youtube print
        permalink teilen drucken partager imprimer compartir imprimir compartilhe condividi delen udostępnij
        dela jaa sdílet paylaş bagikan поделиться شارك 分享 공유""",
    "advert": """advertisement advertising sponsored sponsor affiliate commission promoted anzeige werbung
        gesponsert provision publicité sponsorisé publicidad patrocinado publicidade pubblicità advertentie
        reklama annons annonse mainos reklam iklan реклама διαφήμιση إعلان פרסומת 广告 廣告 広告 광고""",
    "legal": """copyright rights_reserved cookies cookie privacy consent disclaimer terms_of javascript
        datenschutz datenschutzerklärung impressum rechte_vorbehalten einwilligung externer_inhalt
        externe_inhalte droits_réservés confidentialité mentions_légales derechos_reservados privacidad
        direitos_reservados riproduzione_riservata rechten_voorbehouden zastrzeżone prywatności защищены
        الحقوق 版权 版權 転載 저작권자 무단""",
    "comment": """comment comments reply replies kommentar kommentare antworten commentaire commentaires
        répondre comentario comentarios responder comentários commenti rispondi reacties komentarze odpowiedz
        kommentarer kommentit komentáře yorum komentar комментарии ответить σχόλια تعليقات 评论 留言 댓글""",
    "byline": """posted published updated written_by the_author min_read tags tagged filed_under category
        veröffentlicht aktualisiert autor autorin lesezeit schlagwörter schlagworte kategorie publié auteur
        mis_à étiquettes publicado actualizado etiquetas pubblicato autore gepubliceerd opublikowano tagi
        publicerad julkaistu yazar автор опубликовано теги 作者 编辑 标签 기자""",
    "questions": """faq faqs frequently_asked häufige_fragen häufig_gestellte questions_fréquentes
        preguntas_frecuentes perguntas_frequentes domande_frequenti veelgestelde""",
    "buying": """to_cart to_bag to_basket buy_now shop_now shipping returns warranty in_stock warenkorb
        versand versandkosten bestellen kaufen panier livraison carrito envío carrinho carrello spedizione
        winkelwagen koszyka корзину доставка""",
    "opinion": """reviews verified testimonials stars helpful bewertungen bewertung avis reseñas opiniones
        avaliações recensioni beoordelingen opinie отзывы""",
}
_OPENING = 4
"""A cue among this many first words says what the block is. A later one may be a mere mention."""


def _table() -> tuple[Array, Array]:
    """The cues' keys in order, and the number of each one's kind."""
    phrases = [(phrase, kind) for kind, cues in enumerate(CUES.values()) for phrase in cues.split()]
    bags = Bags.of([phrase for phrase, _ in phrases])
    keys = np.where(bags.lengths > 2, bags.pairs[bags.starts + 1], bags.words[bags.starts + 1])
    order = keys.argsort()
    return keys[order], np.array([kind for _, kind in phrases])[order]


_KEYS, _KINDS = _table()
_MAY_BE_CUE = np.zeros(1 << 16, bool)
_MAY_BE_CUE[_KEYS >> 16] = True


def cues_in(texts: Bags) -> Array:
    """A row for each kind of cue, a column for each text: 2 if it opens with one, 1 if it has one later."""
    keys = np.concatenate((texts.words, texts.pairs))
    places = np.flatnonzero(_MAY_BE_CUE.take(keys >> 16))
    cues = np.minimum(_KEYS.searchsorted(keys[places]), len(_KEYS) - 1)
    is_cue = _KEYS[cues] == keys[places]
    cues, places = cues[is_cue], places[is_cue] % len(texts.words)
    text = texts.starts.searchsorted(places, "right") - 1
    found = np.zeros((len(CUES), len(texts.starts)))
    np.maximum.at(found, (_KINDS[cues], text), 1.0 + (places - texts.starts[text] <= _OPENING))
    return found
