<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>{{ identity | urn }}</id>
  <title>{{ title }}</title>
{% if url %}
  <link rel="self" type="application/atom+xml" href="{{ url }}"/>
{% endif %}
  <updated>{{ updated | timestamp }}</updated>
  <generator version="{{ version }}">newspool</generator>
{% for headline in headlines %}
  {% set article = headline.article %}
  <entry{% if article.language %} xml:lang="{{ article.language }}"{% endif %}>
    <id>{{ article.id | urn }}</id>
    <title>{{ headline.title }}</title>
  {% if article.url is web %}
    <link href="{{ article.url }}"/>
  {% endif %}
    <published>{{ article.time | timestamp }}</published>
    <updated>{{ article | updated | timestamp }}</updated>
    {# Readers show the author, and seldom the source. #}
    <author><name>{{ headline.outlet }}</name></author>
  {% for term in [headline.topics | list, article.tags | list] | sum(start=[]) | unique %}
    <category term="{{ term }}"/>
  {% endfor %}
  {% if article.summary %}
    <summary>{{ article.summary }}</summary>
  {% endif %}
  </entry>
{% endfor %}
</feed>
