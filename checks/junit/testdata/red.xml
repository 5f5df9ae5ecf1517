<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="Lattice" tests="11" failures="6" errors="0">
  <testsuite name="lattice" tests="1" failures="1" errors="0" skipped="0">
    <testcase name="verdict" classname="lattice">
      <failure message="Failed: TestAC2_UsedCode failed (and 2 more)" type="fail"></failure>
      <system-out>Not checked in this partial run: proof, integrity (not built yet).</system-out>
    </testcase>
  </testsuite>
  <testsuite name="lattice.steps" tests="7" failures="3" errors="0" skipped="3">
    <testcase name="spec-lint" classname="lattice.steps" time="0.004">
      <system-out>advice: coupons has no plan.md lattice/specs/coupons/spec.md&#xA;Next: Add one beside the spec.&#xA;&#xA;</system-out>
    </testcase>
    <testcase name="migrations" classname="lattice.steps" time="0.000">
      <skipped message="nothing to do: no migration changed"></skipped>
    </testcase>
    <testcase name="unit-test" classname="lattice.steps" time="2.340">
      <failure message="TestAC2_UsedCode failed" type="fail">fix: TestAC2_UsedCode failed cart/coupon_test.go:31&#xA;Seen:&#xA;│ status = 200, want 409&#xA;│ body = {&#34;by&#34;: &#34;@author&#34;}&#xA;Next: Fix the code or the test.&#xA;</failure>
      <system-out>│ --- FAIL: TestAC2_UsedCode (0.00s)&#xA;│     coupon_test.go:31: status = 200, want 409&#xA;│ FAIL&#x9;shop/cart&#x9;0.014s</system-out>
    </testcase>
    <testcase name="ac-coverage" classname="lattice.steps" time="0.012">
      <failure message="AC-3 has no passing test" type="fail">fix: AC-3 has no passing test lattice/specs/coupons/spec.md:14&#xA;Expected: a test that runs and passes&#xA;Seen: TestAC3_Expired was skipped: waiting for #26&#xA;Next: Remove the skip.&#xA;</failure>
    </testcase>
    <testcase name="proof" classname="lattice.steps" time="0.000">
      <skipped message="not checked: not built yet"></skipped>
    </testcase>
    <testcase name="integrity" classname="lattice.steps" time="0.000">
      <skipped message="not checked: not built yet"></skipped>
    </testcase>
    <testcase name="drift-check" classname="lattice.steps" time="0.080">
      <failure message="The routes plugin could not decide" type="needs_human">needs a person: The routes plugin could not decide&#xA;Seen: DELETE /coupons/{id} is in no spec&#xA;Next: Add the route to a spec, or ask a maintainer.&#xA;</failure>
    </testcase>
  </testsuite>
  <testsuite name="lattice.specs.coupons" tests="3" failures="2" errors="0" skipped="0">
    <testcase name="AC-1: A valid coupon takes its percentage off the total" classname="lattice.specs.coupons" file="lattice/specs/coupons/spec.md"></testcase>
    <testcase name="AC-2: POST /coupons with a used code answers 409" classname="lattice.specs.coupons" file="lattice/specs/coupons/spec.md">
      <failure message="failing" type="failing"></failure>
    </testcase>
    <testcase name="AC-3: 过期的优惠券会被拒绝" classname="lattice.specs.coupons" file="lattice/specs/coupons/spec.md">
      <failure message="not run" type="not_run"></failure>
    </testcase>
  </testsuite>
</testsuites>