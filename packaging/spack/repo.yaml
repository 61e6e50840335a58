repo:
  namespace: iprof
