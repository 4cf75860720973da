<instance format="XCSP3" type="COP">
  <variables>
    <array id="x" size="[6]" note="the marks of a ruler, no two pairs equally far apart"> 0..36 </array>
  </variables>
  <constraints>
    <ordered> <list> x[] </list> <operator> lt </operator> </ordered>
    <allDifferent>
      sub(x[1],x[0]) sub(x[2],x[0]) sub(x[3],x[0]) sub(x[4],x[0]) sub(x[5],x[0])
      sub(x[2],x[1]) sub(x[3],x[1]) sub(x[4],x[1]) sub(x[5],x[1])
      sub(x[3],x[2]) sub(x[4],x[2]) sub(x[5],x[2])
      sub(x[4],x[3]) sub(x[5],x[3])
      sub(x[5],x[4])
    </allDifferent>
  </constraints>
  <objectives>
    <minimize> x[5] </minimize>
  </objectives>
</instance>
