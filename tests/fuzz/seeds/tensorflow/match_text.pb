
/
xPlaceholder*
dtype0*
shape:¥v
F
StaticRegexFullMatch_9StaticRegexFullMatchx*
pattern\p{Co}"ª