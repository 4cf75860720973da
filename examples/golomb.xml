<instance format="XCSP3" type="COP">
  <variables>
    <array id="x" size="[4]" note="the marks of a ruler"> 0..9 </array>
  </variables>
  <constraints>
    <ordered> <list> x[] </list> <operator> lt </operator> </ordered>
    <allDifferent> sub(x[1],x[0]) sub(x[2],x[0]) sub(x[3],x[0]) sub(x[2],x[1]) sub(x[3],x[1]) sub(x[3],x[2]) </allDifferent>
    <intension> lt(sub(x[1],x[0]),sub(x[3],x[2])) </intension>
  </constraints>
  <objectives>
    <minimize> x[3] </minimize>
  </objectives>
</instance>
