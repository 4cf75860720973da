<instance format="XCSP3" type="CSP">
  <variables>
    <array id="next" size="[5]" note="the town after each"> 0..4 </array>
  </variables>
  <constraints>
    <circuit> <list> next[] </list> <size> 5 </size> </circuit>
    <intension> lt(next[4],next[0]) </intension>
  </constraints>
</instance>
