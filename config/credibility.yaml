# How far a source is trusted, from 0 to 1, by where it is published. The ratings are
# model-written. An entry covers its subdomains, and the longest entry that matches wins.
#
# An upgrade replaces this file, so put your own ratings in credibility.yaml in FOOTNOTED_HOME, or in
# the file that FOOTNOTED_CREDIBILITY_FILE names. It takes any of the keys below, its entries win
# over these, and it can rate single domains:
#
#   domains:
#     wiki.example.com: 0.9
#     rumours.example: 0.1

default: 0.6
local: 0.8  # the user chose these files

# A host that starts with one of these labels scores at most this, whoever owns it.
forum_score: 0.45
forum_labels: [bbs, blog, blogs, club, community, discuss, forum, forums, tieba]

tiers:
  scholarly:
    score: 0.9
    domains: [
      nature.com, science.org, cell.com, nejm.org, thelancet.com, bmj.com, jamanetwork.com,
      pnas.org, cochranelibrary.com, ncbi.nlm.nih.gov, europepmc.org, ieee.org, acm.org, aps.org,
      acs.org, aclanthology.org, sciencedirect.com, springer.com, wiley.com, academic.oup.com,
      cambridge.org, jstor.org, plos.org, cnki.net, wanfangdata.com.cn, sciengine.com,
      cqvip.com, chinaxiv.org,
    ]
  official:
    score: 0.85
    domains: [
      gov, mil, int, gov.uk, gov.au, gov.cn, gov.hk, gov.tw, gov.sg, gov.in, gov.br, go.jp, go.kr,
      gc.ca, canada.ca, gouv.fr, bund.de, admin.ch, europa.eu, nhs.uk, un.org, oecd.org, imf.org,
      worldbank.org, wto.org, bis.org, iea.org, ipcc.ch, iso.org, w3.org, ietf.org, rfc-editor.org,
      unesco.org, unicef.org, fao.org, ilo.org, irena.org, icrc.org, cast.org.cn,
    ]
  education and research:
    score: 0.85
    domains: [
      edu, ac.uk, edu.au, edu.cn, ac.cn, edu.hk, edu.tw, edu.sg, ac.jp, ac.kr, cas.cn, cae.cn,
      mpg.de, cnrs.fr, ethz.ch, arxiv.org, nber.org, pewresearch.org, rand.org, ourworldindata.org,
      nationalacademies.org, royalsociety.org, mayoclinic.org, cssn.cn,
    ]
  news agencies and papers of record:
    score: 0.8
    domains: [
      reuters.com, apnews.com, afp.com, bloomberg.com, ft.com, wsj.com, economist.com, nytimes.com,
      washingtonpost.com, theguardian.com, bbc.com, bbc.co.uk, npr.org, nikkei.com, caixin.com,
      xinhuanet.com, news.cn, people.com.cn, yicai.com,
    ]
  reference, documentation and other press:
    score: 0.7
    domains: [
      wikipedia.org, britannica.com, biorxiv.org, medrxiv.org, ssrn.com, python.org, apache.org,
      doi.org, kernel.org, postgresql.org, kubernetes.io,
      developer.mozilla.org, learn.microsoft.com,
      docs.aws.amazon.com, cloud.google.com, cnn.com, cnbc.com, theatlantic.com, arstechnica.com,
      wired.com, theverge.com, techcrunch.com, scmp.com, thepaper.cn, cctv.com, chinanews.com.cn,
    ]
  blogs and forums:
    score: 0.4
    domains: [
      medium.com, substack.com, dev.to, blogspot.com, wordpress.com, tumblr.com, academia.edu,
      reddit.com, quora.com, news.ycombinator.com, zhihu.com, csdn.net, jianshu.com, cnblogs.com,
      juejin.cn, douban.com, baijiahao.baidu.com, zhidao.baidu.com, mp.weixin.qq.com, toutiao.com,
    ]
  social media:
    score: 0.3
    domains: [
      x.com, twitter.com, facebook.com, instagram.com, linkedin.com, tiktok.com, youtube.com,
      pinterest.com, weibo.com, douyin.com, bilibili.com, xiaohongshu.com,
    ]
