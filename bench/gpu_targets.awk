# Sets the tables that gpu_report collects from strew-bench beside the targets.

/^graph:/ { skew = /hub/ ? "hub" : /uniform/ ? "uniform" : "zipf" }

# One of strew's own rows, which end in their speed-up: operation, reducer, type, width, time, GB/s, share of the floor.
/[0-9]x$/ && $4 ~ /^[0-9]+$/ {
  name = $1 "/" ($2 == "-" ? "" : $2 "/") $4
  time[skew, name] = $5
  if (skew == "hub" && time["uniform", name] > 0 && time[skew, name] / time["uniform", name] > hub) {
    hub = time[skew, name] / time["uniform", name]
    hub_case = name
  }
  if (($1 == "csr" || $1 == "coo") && $4 >= 32 && (share_case == "" || $7 + 0 < share)) {
    share = $7 + 0
    share_case = name ", " skew
  }
}

/^the best peer's time/ {
  cases += $8
  logarithms += $8 * log($10 + 0)
  if (least_case == "" || $14 + 0 < least) {
    least = $14 + 0
    least_case = substr($17, 2, length($17) - 2) ", " skew
  }
}

END {
  if (cases == 0) exit
  print "| | measured | target |\n|---|---|--:|"
  printf "| the best peer's time over strew's, geometric mean | %.2f (%d cases) | 2 |\n", exp(logarithms / cases), cases
  printf "| the same, at least | %.2f (%s) | 1 |\n", least, least_case
  printf "| CSR and COO from width 32, least share of the copy bandwidth | %d%% (%s) | 80%% |\n", share, share_case
  printf "| a hub's time over that of uniform groups, at most | %.2f (%s) | 1.3 |\n", hub, hub_case
}
