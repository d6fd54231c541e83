supported:
  en: The model found it in the quoted text.
  zh: 模型在所引原文中找到了依据。
unconfirmed:
  en: The model found no text that states all of it.
  zh: 模型没有找到能完整支持这句话的原文。
contradicted:
  en: The model found that the quoted text says otherwise.
  zh: 模型发现所引原文的说法与此不同。
left_out:
  en: The model left it out of its reply.
  zh: 模型的答复漏掉了这句话。
asked_twice:
  en: The model found it in the quoted text, and again when asked in another way.
  zh: 模型在所引原文中找到了依据，换一种问法复核后结果相同。
verbatim:
  en: It stands word for word in its source.
  zh: 来源中有一字不差的原文。
retracted:
  en: It cites a retracted paper.
  zh: 它引用了已撤稿的论文。
rewritten:
  en: Rewritten after it failed a first check.
  zh: 初次核查未通过，已改写。
calculation:
  en: Code recomputed it from figures that are quoted or that you gave.
  zh: 程序已用原文或你给出的数字重新算过。
assumed:
  en: It has a figure that the writer assumes, and says so.
  zh: 其中有作者自己假设的数字，句中已说明。
absence:
  en: A search of everything fetched found no answer.
  zh: 已检索全部获取到的资料，没有找到答案。
absence_unsearched:
  en: The evidence given holds no answer.
  zh: 所给材料中没有答案。
answered:
  en: A fetched source speaks of this.
  zh: 获取到的资料中有相关内容。
judgement:
  en: This is the writer's own judgement.
  zh: 这是作者自己的判断。
background:
  en: This is not from the sources.
  zh: 这句话并非出自来源。
unheld:
  en: Its premises neither hold nor imply {figures}.
  zh: 它的依据中没有{figures}，也推不出来。
premise_failed:
  en: It rests on a statement that failed its check.
  zh: 它所依据的陈述没有通过核查。
