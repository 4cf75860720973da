<?xml version="1.0"?>
<!-- Most of the format, in one instance that has a solution -->
<instance format="XCSP3" type="COP">
  <variables>
    <array id="x" size="[2][3]"> 0..3 </array>
    <array id="y" size="[4]"> <domain for="y[0..1]"> 0 1 </domain> <domain for="y[3]"> -2..2 5 </domain> </array>
    <var id="w"> 0..3 </var> <var id="z" as="w"/>
    <var id="s" type="symbolic"> red green </var>
  </variables>
  <constraints>
    <block class="first">
      <allDifferent> <matrix> x[][] </matrix> <except> 0 </except> </allDifferent>
      <lex> <matrix> x[][] </matrix> <operator> le </operator> </lex>
    </block>
    <group>
      <extension> <list> %0 %1 </list> <supports> (0,*)(1,2)(3,3) </supports> </extension>
      <args> x[0][0] x[1][1] </args>
      <args> x[0][1..2] </args>
    </group>
    <slide circular="true"> <list> x[1][] </list> <intension> le(dist(%0,%1),if(y[0],2,3)) </intension> </slide>
    <extension> <list> s y[1] </list> <conflicts> (red,0)(red,1) </conflicts> </extension>
    <regular> <list> y[0..1] </list> <transitions> (a,0,a)(a,1,b)(b,1,b)(a,1,a) </transitions> <start> a </start> <final> b </final> </regular>
    <mdd> <list> y[0..1] </list> <transitions> (r,0,n)(r,1,n)(n,1,t) </transitions> </mdd>
    <stretch> <list> y[0..1] </list> <values> 0 1 </values> <widths> 1..2 1..2 </widths> </stretch>
    <sum> <list> x[0][] </list> <coeffs> 1x2 y[3] </coeffs> <condition> (notin,{7,9}) </condition> </sum>
    <count> <list> x[][] </list> <values> 0 z </values> <condition> (in,1..6) </condition> </count>
    <nValues> <list> x[][] </list> <condition> (ge,3) </condition> </nValues>
    <cardinality> <list> x[1][] </list> <values closed="false"> 0 1 </values> <occurs> 0..3 y[0] </occurs> </cardinality>
    <maximum> <list> x[1][] </list> <condition> (eq,z) </condition> </maximum>
    <minimumArg rank="first"> <list> x[0][] </list> <condition> (lt,3) </condition> </minimumArg>
    <element> <matrix> x[][] </matrix> <index> y[0] y[1] </index> <condition> (ge,0) </condition> </element>
    <channel> <list> y[0..1] </list> <value> y[3] </value> </channel>
    <precedence> <list> x[1][] </list> <values> 2 3 </values> </precedence>
    <noOverlap> <origins> (x[0][0],0)(x[1][1],y[0]) </origins> <lengths> (1,1)(2,1) </lengths> </noOverlap>
    <cumulative> <origins> x[1][] </origins> <lengths> 1 2 1 </lengths> <heights> 1x3 </heights> <condition> (le,2) </condition> </cumulative>
    <binPacking> <list> x[1][] </list> <sizes> 2 2 3 </sizes> <condition> (le,4) </condition> </binPacking>
    <circuit> <list> y[1] y[0] </list> </circuit>
    <clause> y[0] y[1] </clause>
  </constraints>
  <objectives> <maximize type="sum"> <list> x[][] </list> <coeffs> 1x3 2x3 </coeffs> </maximize> </objectives>
  <annotations> <decision> x[][] </decision> </annotations>
</instance>
