# Turns `readelf --dyn-syms` of a library into the assembly of a stub that has only the `allowed` symbol versions and
# older ones, and writes the stub's version script to the file `script`.

function family(version) {
  sub(/_[0-9][0-9.]*$/, "", version)
  return version
}

function rank(version, numbers) {
  split(substr(version, length(family(version)) + 2), numbers, ".")
  return numbers[1] * 1000000 + numbers[2] * 1000 + numbers[3]
}

BEGIN {
  count = split(allowed, limits, " ")
  for (i = 1; i <= count; i++) newest[family(limits[i])] = rank(limits[i])
}

# gcc's own marker for unique symbols is printed in three words by some versions of readelf.
{ sub(/<OS specific>: 10/, "UNIQUE") }

$7 != "UND" && split($8, parts, /@+/) == 2 {
  name = parts[1]
  version = parts[2]
  if (!(family(version) in newest) || rank(version) > newest[family(version)]) next
  if (name in chosen && rank(chosen[name]) > rank(version)) next
  if (!(name in chosen)) names[++total] = name
  chosen[name] = version
  size[name] = $3
  type[name] = $4
}

END {
  for (i = 1; i <= total; i++) {
    name = names[i]
    kind = type[name] == "TLS" ? "tls_object" : type[name] == "OBJECT" ? "object" : "function"
    print kind == "tls_object" ? ".section .tbss" : kind == "object" ? ".bss" : ".text"
    printf ".balign 32\n.globl %s\n.type %s, %%%s\n.size %s, %s\n", name, name, kind, name, size[name]
    printf "%s: .zero %s\n", name, kind == "function" ? 4 : size[name]
    if (!(chosen[name] in members)) versions[++version_count] = chosen[name]
    members[chosen[name]] = members[chosen[name]] " " name ";"
  }
  for (i = 1; i <= version_count; i++) print versions[i], "{", members[versions[i]], "};" > script
}
