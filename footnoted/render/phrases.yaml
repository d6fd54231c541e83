# Model-written. Every language has the same keys and placeholders.
en:
  separator: "; "
  further_evidence: Further evidence
  unsourced: no source
  extractive: "No language model was used: these sentences are quoted from the sources."
  no_evidence: No relevant evidence was found, so there is no report.
  queries_tried: "Queries tried:"
  unanswered: "This report is incomplete. Research failed for: {subjects}."
  not_found: "No evidence was found for: {subjects}."
  search_failed: Some searches failed, so evidence may be missing.
  cut: "The text was cut off in: {subjects}."
  excerpts: "Only a search engine's excerpt could be read for {subjects}."
zh:
  separator: "；"
  further_evidence: 其他证据
  unsourced: 无来源
  extractive: 未使用语言模型：以上语句均摘自来源原文。
  no_evidence: 未找到相关证据，因此没有生成报告。
  queries_tried: 已尝试的检索词：
  unanswered: 本报告不完整，以下部分的调研失败：{subjects}。
  not_found: 以下部分未找到证据：{subjects}。
  search_failed: 部分搜索失败，证据可能不全。
  cut: 以下部分的文字被截断：{subjects}。
  excerpts: 来源 {subjects} 仅读到搜索引擎的摘要。
ja:
  separator: "、"
  further_evidence: その他の根拠
  unsourced: 出典なし
  extractive: 言語モデルは使用していません。以上の文は出典からの引用です。
  no_evidence: 関連する根拠が見つからなかったため、レポートはありません。
  queries_tried: 試した検索語：
  unanswered: このレポートは不完全です。次の調査に失敗しました：{subjects}。
  not_found: 次については根拠が見つかりませんでした：{subjects}。
  search_failed: 一部の検索に失敗したため、根拠が不足している可能性があります。
  cut: 次の箇所で文章が途切れています：{subjects}。
  excerpts: 出典 {subjects} は検索エンジンの抜粋しか読めませんでした。
ko:
  separator: "; "
  further_evidence: 추가 근거
  unsourced: 출처 없음
  extractive: 언어 모델을 사용하지 않았습니다. 위 문장은 출처에서 그대로 인용한 것입니다.
  no_evidence: 관련 근거를 찾지 못해 보고서를 작성하지 않았습니다.
  queries_tried: "시도한 검색어:"
  unanswered: "이 보고서는 불완전합니다. 조사에 실패한 부분: {subjects}."
  not_found: "근거를 찾지 못한 부분: {subjects}."
  search_failed: 일부 검색이 실패하여 근거가 빠졌을 수 있습니다.
  cut: "글이 중간에 끊긴 부분: {subjects}."
  excerpts: 출처 {subjects}은(는) 검색 엔진의 발췌문만 읽을 수 있었습니다.
es:
  separator: "; "
  further_evidence: Más pruebas
  unsourced: sin fuente
  extractive: "No se usó ningún modelo de lenguaje: estas frases son citas de las fuentes."
  no_evidence: No se encontraron pruebas pertinentes, por lo que no hay informe.
  queries_tried: "Búsquedas realizadas:"
  unanswered: "Este informe está incompleto. Falló la investigación sobre: {subjects}."
  not_found: "No se encontraron pruebas sobre: {subjects}."
  search_failed: Algunas búsquedas fallaron, así que pueden faltar pruebas.
  cut: "El texto quedó cortado en: {subjects}."
  excerpts: De {subjects} solo se pudo leer el extracto del buscador.
fr:
  separator: " ; "
  further_evidence: Autres éléments
  unsourced: sans source
  extractive: "Aucun modèle de langage n’a été utilisé : ces phrases sont citées des sources."
  no_evidence: Aucun élément pertinent n’a été trouvé ; il n’y a donc pas de rapport.
  queries_tried: "Recherches effectuées :"
  unanswered: "Ce rapport est incomplet. La recherche a échoué pour : {subjects}."
  not_found: "Aucun élément n’a été trouvé pour : {subjects}."
  search_failed: Certaines recherches ont échoué ; des éléments peuvent manquer.
  cut: "Le texte a été tronqué dans : {subjects}."
  excerpts: Pour {subjects}, seul l’extrait du moteur de recherche a pu être lu.
de:
  separator: "; "
  further_evidence: Weitere Belege
  unsourced: ohne Quelle
  extractive: "Es wurde kein Sprachmodell verwendet: Diese Sätze sind Zitate aus den Quellen."
  no_evidence: Es wurden keine einschlägigen Belege gefunden, daher gibt es keinen Bericht.
  queries_tried: "Versuchte Suchanfragen:"
  unanswered: "Dieser Bericht ist unvollständig. Die Recherche scheiterte bei: {subjects}."
  not_found: "Keine Belege gefunden für: {subjects}."
  search_failed: Einige Suchen sind fehlgeschlagen, daher können Belege fehlen.
  cut: "Der Text wurde abgeschnitten in: {subjects}."
  excerpts: Von {subjects} war nur der Auszug der Suchmaschine lesbar.
pt:
  separator: "; "
  further_evidence: Outras evidências
  unsourced: sem fonte
  extractive: "Nenhum modelo de linguagem foi usado: estas frases são citações das fontes."
  no_evidence: Nenhuma evidência relevante foi encontrada, por isso não há relatório.
  queries_tried: "Buscas realizadas:"
  unanswered: "Este relatório está incompleto. A pesquisa falhou em: {subjects}."
  not_found: "Nenhuma evidência foi encontrada sobre: {subjects}."
  search_failed: Algumas buscas falharam, por isso podem faltar evidências.
  cut: "O texto foi cortado em: {subjects}."
  excerpts: De {subjects} só foi possível ler o trecho do buscador.
ru:
  separator: "; "
  further_evidence: Другие свидетельства
  unsourced: без источника
  extractive: "Языковая модель не использовалась: эти предложения процитированы из источников."
  no_evidence: Подходящих сведений не найдено, поэтому отчёта нет.
  queries_tried: "Выполненные запросы:"
  unanswered: "Отчёт неполон. Не удалось исследовать: {subjects}."
  not_found: "Не найдено сведений по темам: {subjects}."
  search_failed: Часть поисковых запросов не выполнена, поэтому сведения могут быть неполными.
  cut: "Текст оборван в разделах: {subjects}."
  excerpts: Для {subjects} удалось прочитать только фрагмент из поисковой выдачи.
ar:
  separator: "؛ "
  further_evidence: أدلة أخرى
  unsourced: بلا مصدر
  extractive: "لم يُستخدم أي نموذج لغوي: هذه الجمل مقتبسة من المصادر."
  no_evidence: لم يُعثر على أدلة ذات صلة، لذلك لا يوجد تقرير.
  queries_tried: "عمليات البحث التي جُرّبت:"
  unanswered: "هذا التقرير غير مكتمل. تعذّر البحث في: {subjects}."
  not_found: "لم يُعثر على أدلة بشأن: {subjects}."
  search_failed: فشلت بعض عمليات البحث، لذلك قد تنقص بعض الأدلة.
  cut: "انقطع النص في: {subjects}."
  excerpts: لم يمكن قراءة سوى مقتطف محرك البحث من {subjects}.
