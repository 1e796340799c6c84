from tests.rig.writing import cases, dictated


@cases("""
    Um, I think we should, uh, move it. => I think we should move it.
    It is done, um. We left. => It is done. We left.
    If you if you open it, you see the the error. => If you open it, you see the error.
    She was in a, in a confused state. => She was in a confused state.
    It is over. | Uh |+ And so we left. => It is over. And so we left.
    It is lower, uh, we're done. => It is lower, we're done.
    I I I think so. => I think so.
    It it was th- the best. => It was the best.
    We can, um, we can go now. => We can go now.
    She was in a. |+ In a hurry. => She was in a hurry.
    Lunch on Tuesday, no wait, Wednesday. => Lunch on Wednesday.
    Can we meet on Tuesday? No wait. Wednesday at noon. => Can we meet on Wednesday at noon?
    Meet on Tuesday. | No wait. | Wednesday. => Meet on Wednesday.
    Come on Tuesday at three, no wait, Wednesday. => Come on Wednesday at three.
    Come on Tuesday at three, no wait, Wednesday at four. => Come on Wednesday at four.
    Book for twelve, no wait, fourteen people. => Book for 14 people.
    Give fifty milligrams daily, no wait, twenty five milligrams. => Give 25 mg daily.
    Give fifty milligrams, I mean, sixty. => Give 60 mg.
    Give fifty milligrams, no wait, fifty micrograms. => Give 50 mcg.
    Call at three thirty PM, sorry, four. => Call at 4 p.m.
    Send it to Tom, no wait, to Ann. => Send it to Ann.
    Send it to Tom, no wait, Sarah. => Send it to Sarah.
    Send the report to Ann, no wait, the invoice. => Send the invoice to Ann.
    Paint it red, no wait, dark blue. => Paint it dark blue.
    Paint it red, no wait, blue. => Paint it blue.
    I'll send it today. No wait, I'll send it tomorrow. => I'll send it tomorrow.
    On Monday, no wait, Tuesday, no wait, Friday. => On Friday.
    Give forty, uh, two times a day. => Give forty two times a day.
    Give two hundred, uh, fifty milligrams. => Give 250 mg.
    Give lorazepam 1 milligram, no wait, point five. => Give lorazepam 0.5 mg.
    It is $50, no wait, 60 euros. => It is €60.
    It costs $20, no wait, $30. => It costs $30.
    Give 5 milligrams, sorry, micrograms. => Give 5 mcg.
    Pain in the left knee, no wait, right knee. => Pain in the right knee.
    Due March 4th, no wait, the 5th. => Due March 5th.
    Send it to John, I mean Jane. => Send it to Jane.
    She has no fever scratch that a low fever. => She has a low fever.
    Start amoxicillin 500 mg scratch that doxycycline 100 mg. => Start doxycycline 100 mg.
    She was started on metoprolol scratch that atenolol. => She was started on atenolol.
    [fr]
    Je pense que, euh, nous devons partir. => Je pense que nous devons partir.
    Il est dans le dans le dossier. => Il est dans le dossier.
    Elle vient mardi, non pardon, mercredi. => Elle vient mercredi.
    [es]
    Será el martes, no perdón, el miércoles. => Será el miércoles.
    [de]
    Wir kommen am Dienstag, nein warte, am Mittwoch. => Wir kommen am Mittwoch.
    Wir sollten, ähm, den Vertrag prüfen. => Wir sollten den Vertrag prüfen.
""")
def test_speech_is_tidied(language, heard, written):
    assert dictated(heard, language) == written


@cases("""
    I know that that was very, very slow.
    We had had enough.
    What it is is a bug.
    I told you you were right.
    Log in in the morning.
    If you can, you can.
    It rang again and again and again today.
    It happened over and over and over again.
    No, no, no, thank you, thank you.
    Take vitamin A a few times.
    After World War I, I think it changed.
    She went to the ER.
    Uh huh, that's right.
    There was no wait at the pharmacy.
    I mean it.
    I can't do Monday, sorry, Tuesday is better.
    The store is closed. No wait, the sign says open.
    I went to the store. No wait, the bus is late.
    Is it Tuesday or rather Wednesday?
    If it fails, it fails with a timeout.
    If you can you can leave early.
    Ask the person I spoke to to get it.
    We raised 2 million, no wait, 3.
    Take 2 tablets of 50 mg, sorry, 3.
    I called 3 times, sorry no one answered.
    Glucose 250, correction 4 units.
    BP is 120/80, sorry, 90.
    If I said Monday, I mean Tuesday.
    No fees, no wait, no hassle.
    I missed Ann, sorry John.
    [fr]
    Nous nous sommes vus.
    [es]
    Juan no espera el tren.
    [de]
    Das ist die Frau, die die Studie leitet.
""")
def test_what_was_meant_stays(language, heard, written):
    assert dictated(heard, language) == written
