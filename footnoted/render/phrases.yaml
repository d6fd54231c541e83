# Model-written. Every language has the same keys and placeholders.
en:
  separator: "; "
  unsourced: no source
  extractive: "No language model was used: these sentences are quoted from the sources."
  no_evidence: No relevant evidence was found, so there is no report.
  queries_tried: "Queries tried:"
  unanswered: "This report is incomplete. Research failed for: {subjects}."
  not_found: "No evidence was found for: {subjects}."
  search_failed: Some searches failed, so evidence may be missing.
  unread: "These could not be read, and may bear on the answer: {subjects}."
  nothing_read: "Nothing could be read, so there is no report."
  scanned: "Text from {subjects} was recognised in a scan (OCR), and may have misread characters."
  cut: "The text was cut off in: {subjects}."
  excerpts: "Only an excerpt or abstract could be read for {subjects}."
  degraded: "The language model stayed unavailable, so these are points taken from the evidence, not a written report."
  budget: "The budget ran out, so this report is incomplete."
  unwritten: "The model could not write these parts, which are given as points from the evidence: {subjects}."
  weaker_check: "Some claims were checked by a simpler judge than the model, which misses more errors."
  unchecked: "The claims in this report have not been checked against their sources."
  checked: "Claims found supported by their sources: {supported} of {total}."
  low_rated: "The conclusion rests only on low-rated sources, such as forums or blogs."
  conflicts: "Where sources disagree"
  retracted: "Retracted, and so not used as evidence: {subjects}"
  unconfirmed: "unconfirmed"
  contradicted: "contradicted by the sources"
zh:
  separator: "；"
  unsourced: 无来源
  extractive: 未使用语言模型：以上语句均摘自来源原文。
  no_evidence: 未找到相关证据，因此没有生成报告。
  queries_tried: 已尝试的检索词：
  unanswered: 本报告不完整，以下部分的调研失败：{subjects}。
  not_found: 以下部分未找到证据：{subjects}。
  search_failed: 部分搜索失败，证据可能不全。
  unread: "以下内容未能读取，可能与答案有关：{subjects}。"
  nothing_read: "没有任何文件可以读取，因此没有生成报告。"
  scanned: "{subjects} 的文字由扫描件识别（OCR），可能有误。"
  cut: 以下部分的文字被截断：{subjects}。
  excerpts: 来源 {subjects} 仅读到摘要或片段。
  degraded: "语言模型持续不可用，以下仅为摘自证据的要点，并非完整报告。"
  budget: "预算已用尽，本报告不完整。"
  unwritten: "模型未能写出以下部分，改以证据要点列出：{subjects}。"
  weaker_check: "部分论断未经大模型核查，改用了更简单的方法，更易漏判。"
  unchecked: "本报告的论断未经来源核查。"
  checked: "经核查，{total} 条论断中有 {supported} 条得到来源支持。"
  low_rated: "该结论仅依据论坛、博客等可信度较低的来源。"
  conflicts: "来源之间的分歧"
  retracted: "已撤稿，未用作证据：{subjects}"
  unconfirmed: "未经证实"
  contradicted: "与来源矛盾"
ja:
  separator: "、"
  unsourced: 出典なし
  extractive: 言語モデルは使用していません。以上の文は出典からの引用です。
  no_evidence: 関連する根拠が見つからなかったため、レポートはありません。
  queries_tried: 試した検索語：
  unanswered: このレポートは不完全です。次の調査に失敗しました：{subjects}。
  not_found: 次については根拠が見つかりませんでした：{subjects}。
  search_failed: 一部の検索に失敗したため、根拠が不足している可能性があります。
  unread: "次の資料は読み取れませんでした。回答に関係する可能性があります：{subjects}。"
  nothing_read: "読み取れる資料がなかったため、レポートはありません。"
  scanned: "{subjects} の文章はスキャンから文字認識（OCR）したもので、誤読の可能性があります。"
  cut: 次の箇所で文章が途切れています：{subjects}。
  excerpts: 出典 {subjects} は抜粋または要旨しか読めませんでした。
  degraded: "言語モデルを利用できなかったため、レポートではなく根拠から抜き出した要点を示します。"
  budget: "予算を使い切ったため、このレポートは不完全です。"
  unwritten: "次の部分はモデルが執筆できず、根拠の要点を示しています：{subjects}。"
  weaker_check: "一部の記述はモデルより簡易な方法で検証しており、誤りを見逃しやすくなります。"
  unchecked: "このレポートの記述は出典と照合されていません。"
  checked: "{total} 件の記述のうち {supported} 件が出典で裏付けられました。"
  low_rated: "この結論は、掲示板やブログなど信頼度の低い出典のみに基づいています。"
  conflicts: "出典間の相違"
  retracted: "撤回されたため根拠として使用していません：{subjects}"
  unconfirmed: "未確認"
  contradicted: "出典と矛盾"
ko:
  separator: "; "
  unsourced: 출처 없음
  extractive: 언어 모델을 사용하지 않았습니다. 위 문장은 출처에서 그대로 인용한 것입니다.
  no_evidence: 관련 근거를 찾지 못해 보고서를 작성하지 않았습니다.
  queries_tried: "시도한 검색어:"
  unanswered: "이 보고서는 불완전합니다. 조사에 실패한 부분: {subjects}."
  not_found: "근거를 찾지 못한 부분: {subjects}."
  search_failed: 일부 검색이 실패하여 근거가 빠졌을 수 있습니다.
  unread: "다음 자료는 읽지 못했으며 답변과 관련이 있을 수 있습니다: {subjects}."
  nothing_read: "읽을 수 있는 자료가 없어 보고서를 작성하지 않았습니다."
  scanned: "{subjects}의 글은 스캔본에서 문자 인식(OCR)한 것이어서 잘못 읽은 글자가 있을 수 있습니다."
  cut: "글이 중간에 끊긴 부분: {subjects}."
  excerpts: 출처 {subjects}은(는) 발췌문이나 초록만 읽을 수 있었습니다.
  degraded: "언어 모델을 계속 사용할 수 없어, 보고서 대신 근거에서 뽑은 요점을 제시합니다."
  budget: "예산이 소진되어 이 보고서는 불완전합니다."
  unwritten: "모델이 작성하지 못해 근거의 요점으로 대신한 부분: {subjects}."
  weaker_check: "일부 주장은 모델보다 단순한 방법으로 검증되어 오류를 놓치기 쉽습니다."
  unchecked: "이 보고서의 주장은 출처와 대조되지 않았습니다."
  checked: "주장 {total}건 중 {supported}건이 출처로 뒷받침되었습니다."
  low_rated: "이 결론은 포럼이나 블로그처럼 신뢰도가 낮은 출처에만 근거합니다."
  conflicts: "출처 간 불일치"
  retracted: "철회되어 근거로 사용하지 않음: {subjects}"
  unconfirmed: "미확인"
  contradicted: "출처와 모순"
es:
  separator: "; "
  unsourced: sin fuente
  extractive: "No se usó ningún modelo de lenguaje: estas frases son citas de las fuentes."
  no_evidence: No se encontraron pruebas pertinentes, por lo que no hay informe.
  queries_tried: "Búsquedas realizadas:"
  unanswered: "Este informe está incompleto. Falló la investigación sobre: {subjects}."
  not_found: "No se encontraron pruebas sobre: {subjects}."
  search_failed: Algunas búsquedas fallaron, así que pueden faltar pruebas.
  unread: "No se pudo leer lo siguiente, que puede afectar a la respuesta: {subjects}."
  nothing_read: "No se pudo leer nada, por lo que no hay informe."
  scanned: "El texto de {subjects} se reconoció en un escaneo (OCR) y puede contener errores de lectura."
  cut: "El texto quedó cortado en: {subjects}."
  excerpts: De {subjects} solo se pudo leer un extracto o resumen.
  degraded: "El modelo de lenguaje no estuvo disponible: estos son puntos extraídos de las pruebas, no un informe redactado."
  budget: "Se agotó el presupuesto, por lo que este informe está incompleto."
  unwritten: "El modelo no pudo redactar estas partes, que se dan como puntos de las pruebas: {subjects}."
  weaker_check: "Algunas afirmaciones se comprobaron con un método más simple que el modelo, que detecta menos errores."
  unchecked: "Las afirmaciones de este informe no se han cotejado con sus fuentes."
  checked: "Afirmaciones respaldadas por sus fuentes: {supported} de {total}."
  low_rated: "La conclusión se apoya solo en fuentes poco fiables, como foros o blogs."
  conflicts: "Discrepancias entre las fuentes"
  retracted: "Retractado y, por tanto, no usado como prueba: {subjects}"
  unconfirmed: "sin confirmar"
  contradicted: "contradicho por las fuentes"
fr:
  separator: " ; "
  unsourced: sans source
  extractive: "Aucun modèle de langage n’a été utilisé : ces phrases sont citées des sources."
  no_evidence: Aucun élément pertinent n’a été trouvé ; il n’y a donc pas de rapport.
  queries_tried: "Recherches effectuées :"
  unanswered: "Ce rapport est incomplet. La recherche a échoué pour : {subjects}."
  not_found: "Aucun élément n’a été trouvé pour : {subjects}."
  search_failed: Certaines recherches ont échoué ; des éléments peuvent manquer.
  unread: "Ceci n’a pas pu être lu et peut influer sur la réponse : {subjects}."
  nothing_read: "Rien n’a pu être lu ; il n’y a donc pas de rapport."
  scanned: "Le texte de {subjects} a été reconnu dans une numérisation (OCR) et peut contenir des erreurs de lecture."
  cut: "Le texte a été tronqué dans : {subjects}."
  excerpts: Pour {subjects}, seul un extrait ou un résumé a pu être lu.
  degraded: "Le modèle de langage est resté indisponible : voici des points tirés des sources, et non un rapport rédigé."
  budget: "Le budget est épuisé ; ce rapport est donc incomplet."
  unwritten: "Le modèle n’a pas pu rédiger ces parties, données sous forme de points tirés des sources : {subjects}."
  weaker_check: "Certaines affirmations ont été vérifiées par une méthode plus simple que le modèle, qui laisse passer plus d’erreurs."
  unchecked: "Les affirmations de ce rapport n’ont pas été vérifiées dans leurs sources."
  checked: "Affirmations étayées par leurs sources : {supported} sur {total}."
  low_rated: "La conclusion ne repose que sur des sources peu fiables, comme des forums ou des blogs."
  conflicts: "Désaccords entre les sources"
  retracted: "Rétracté, donc non retenu comme preuve : {subjects}"
  unconfirmed: "non confirmé"
  contradicted: "contredit par les sources"
de:
  separator: "; "
  unsourced: ohne Quelle
  extractive: "Es wurde kein Sprachmodell verwendet: Diese Sätze sind Zitate aus den Quellen."
  no_evidence: Es wurden keine einschlägigen Belege gefunden, daher gibt es keinen Bericht.
  queries_tried: "Versuchte Suchanfragen:"
  unanswered: "Dieser Bericht ist unvollständig. Die Recherche scheiterte bei: {subjects}."
  not_found: "Keine Belege gefunden für: {subjects}."
  search_failed: Einige Suchen sind fehlgeschlagen, daher können Belege fehlen.
  unread: "Folgendes konnte nicht gelesen werden und kann die Antwort betreffen: {subjects}."
  nothing_read: "Es konnte nichts gelesen werden, daher gibt es keinen Bericht."
  scanned: "Der Text aus {subjects} wurde in einem Scan erkannt (OCR) und kann Lesefehler enthalten."
  cut: "Der Text wurde abgeschnitten in: {subjects}."
  excerpts: Von {subjects} war nur ein Auszug oder Abstract lesbar.
  degraded: "Das Sprachmodell blieb unerreichbar. Dies sind Punkte aus den Belegen, kein ausformulierter Bericht."
  budget: "Das Budget ist aufgebraucht, daher ist dieser Bericht unvollständig."
  unwritten: "Diese Teile konnte das Modell nicht schreiben; sie stehen als Punkte aus den Belegen: {subjects}."
  weaker_check: "Einige Aussagen wurden mit einem einfacheren Verfahren als dem Modell geprüft, das mehr Fehler übersieht."
  unchecked: "Die Aussagen dieses Berichts wurden nicht an ihren Quellen geprüft."
  checked: "Von ihren Quellen gestützte Aussagen: {supported} von {total}."
  low_rated: "Das Ergebnis beruht nur auf niedrig bewerteten Quellen wie Foren oder Blogs."
  conflicts: "Wo sich die Quellen widersprechen"
  retracted: "Zurückgezogen und daher nicht als Beleg verwendet: {subjects}"
  unconfirmed: "unbestätigt"
  contradicted: "im Widerspruch zu den Quellen"
pt:
  separator: "; "
  unsourced: sem fonte
  extractive: "Nenhum modelo de linguagem foi usado: estas frases são citações das fontes."
  no_evidence: Nenhuma evidência relevante foi encontrada, por isso não há relatório.
  queries_tried: "Buscas realizadas:"
  unanswered: "Este relatório está incompleto. A pesquisa falhou em: {subjects}."
  not_found: "Nenhuma evidência foi encontrada sobre: {subjects}."
  search_failed: Algumas buscas falharam, por isso podem faltar evidências.
  unread: "Não foi possível ler o seguinte, que pode afetar a resposta: {subjects}."
  nothing_read: "Não foi possível ler nada, por isso não há relatório."
  scanned: "O texto de {subjects} foi reconhecido em uma digitalização (OCR) e pode ter erros de leitura."
  cut: "O texto foi cortado em: {subjects}."
  excerpts: De {subjects} só foi possível ler um trecho ou resumo.
  degraded: "O modelo de linguagem ficou indisponível: estes são pontos tirados das evidências, não um relatório redigido."
  budget: "O orçamento acabou, por isso este relatório está incompleto."
  unwritten: "O modelo não conseguiu redigir estas partes, dadas como pontos das evidências: {subjects}."
  weaker_check: "Algumas afirmações foram verificadas por um método mais simples que o modelo, que detecta menos erros."
  unchecked: "As afirmações deste relatório não foram conferidas com as fontes."
  checked: "Afirmações sustentadas pelas fontes: {supported} de {total}."
  low_rated: "A conclusão se apoia apenas em fontes pouco confiáveis, como fóruns ou blogs."
  conflicts: "Divergências entre as fontes"
  retracted: "Retratado e, por isso, não usado como evidência: {subjects}"
  unconfirmed: "não confirmado"
  contradicted: "contradito pelas fontes"
ru:
  separator: "; "
  unsourced: без источника
  extractive: "Языковая модель не использовалась: эти предложения процитированы из источников."
  no_evidence: Подходящих сведений не найдено, поэтому отчёта нет.
  queries_tried: "Выполненные запросы:"
  unanswered: "Отчёт неполон. Не удалось исследовать: {subjects}."
  not_found: "Не найдено сведений по темам: {subjects}."
  search_failed: Часть поисковых запросов не выполнена, поэтому сведения могут быть неполными.
  unread: "Не удалось прочитать следующее, а это может повлиять на ответ: {subjects}."
  nothing_read: "Ничего не удалось прочитать, поэтому отчёта нет."
  scanned: "Текст из {subjects} распознан по скану (OCR) и может содержать ошибки."
  cut: "Текст оборван в разделах: {subjects}."
  excerpts: Для {subjects} удалось прочитать только фрагмент или аннотацию.
  degraded: "Языковая модель оставалась недоступной, поэтому ниже даны тезисы из источников, а не отчёт."
  budget: "Бюджет исчерпан, поэтому отчёт неполон."
  unwritten: "Модель не смогла написать эти части, они даны тезисами из источников: {subjects}."
  weaker_check: "Часть утверждений проверена не моделью, а более простым способом, который пропускает больше ошибок."
  unchecked: "Утверждения этого отчёта не сверены с источниками."
  checked: "Утверждений, подтверждённых источниками: {supported} из {total}."
  low_rated: "Вывод опирается только на источники с низким рейтингом, например форумы или блоги."
  conflicts: "Расхождения между источниками"
  retracted: "Отозвано и потому не использовано: {subjects}"
  unconfirmed: "не подтверждено"
  contradicted: "противоречит источникам"
ar:
  separator: "؛ "
  unsourced: بلا مصدر
  extractive: "لم يُستخدم أي نموذج لغوي: هذه الجمل مقتبسة من المصادر."
  no_evidence: لم يُعثر على أدلة ذات صلة، لذلك لا يوجد تقرير.
  queries_tried: "عمليات البحث التي جُرّبت:"
  unanswered: "هذا التقرير غير مكتمل. تعذّر البحث في: {subjects}."
  not_found: "لم يُعثر على أدلة بشأن: {subjects}."
  search_failed: فشلت بعض عمليات البحث، لذلك قد تنقص بعض الأدلة.
  unread: "تعذّرت قراءة ما يلي، وقد يؤثر في الإجابة: {subjects}."
  nothing_read: "تعذّرت قراءة أي شيء، لذلك لا يوجد تقرير."
  scanned: "جرى التعرف على نص {subjects} من صورة ممسوحة (OCR)، وقد يحتوي على أخطاء في القراءة."
  cut: "انقطع النص في: {subjects}."
  excerpts: لم يمكن قراءة سوى مقتطف أو ملخص من {subjects}.
  degraded: "ظلّ النموذج اللغوي غير متاح، لذا فهذه نقاط مأخوذة من الأدلة وليست تقريرًا مكتوبًا."
  budget: "نفدت الميزانية، لذلك هذا التقرير غير مكتمل."
  unwritten: "تعذّر على النموذج كتابة هذه الأجزاء، فوردت نقاطًا من الأدلة: {subjects}."
  weaker_check: "فُحصت بعض العبارات بطريقة أبسط من النموذج، وهي تُغفل أخطاء أكثر."
  unchecked: "لم تُقارن عبارات هذا التقرير بمصادرها."
  checked: "العبارات التي تدعمها مصادرها: {supported} من {total}."
  low_rated: "تستند الخلاصة فقط إلى مصادر ضعيفة التقييم، كالمنتديات والمدونات."
  conflicts: "مواضع اختلاف المصادر"
  retracted: "سُحب، ولذلك لم يُستخدم دليلًا: {subjects}"
  unconfirmed: "غير مؤكد"
  contradicted: "تناقضه المصادر"
