import pytest

from tests.rig.writing import cases, dictated


@cases("""
    Hi Sarah new paragraph thanks for your message. => Hi Sarah⏎⏎Thanks for your message.
    Hi, Sarah, new paragraph, thanks for coming. => Hi, Sarah,⏎⏎Thanks for coming.
    Things to do new line buy milk new line call the dentist. => Things to do⏎Buy milk⏎Call the dentist.
    Buy milk, new line, pay the rent, new line, sleep. => Buy milk⏎Pay the rent⏎Sleep.
    We have sent the goods, new paragraph, call us. => We have sent the goods.⏎⏎Call us.
    Best regards newline John. => Best regards⏎John
    Send the Contract New Line Book the Room New Line rest. => Send the contract⏎Book the room⏎Rest.
    Dear Tom Comma, new line can you come question mark? => Dear Tom,⏎Can you come?
    The trial period ends on Friday period can you confirm question mark => The trial period ends on Friday. Can you confirm?
    It ends on Friday. Period. Can you confirm? => It ends on Friday. Can you confirm?
    Please send the report period. => Please send the report.
    The build is green period tests pass period => The build is green. Tests pass.
    Thanks for that comma it helped. => Thanks for that, it helped.
    What is that question mark => What is that?
    Assessment colon new line stable. => Assessment:⏎Stable.
    Bring the following colon milk comma eggs and bread. => Bring the following: milk, eggs and bread.
    Dose colon fifty milligrams. => Dose: 50 mg.
    We are late semicolon. They are not. => We are late; they are not.
    She said open quote never again close quote and left. => She said “never again” and left.
    It is cheap, open paren, for now, close paren. => It is cheap (for now).
    Thanks for your time period new paragraph yours comma => Thanks for your time.⏎⏎Yours,
    Are you sure. | Question mark. => Are you sure?
    Thanks for your help with this ~ period => Thanks for your help with this.
    I will see you then period => I will see you then.
    Well done exclamation, mark, see you. => Well done! See you.
    Write the word literal comma here. => Write the word comma here.
    It says literal new line twice. => It says new line twice.
    I will send it next week period => I will send it next week.
    Here is the plan colon rest and fluids. => Here is the plan: rest and fluids.
    The dose open paren see above close paren is unchanged. => The dose (see above) is unchanged.
    Hello Anna New, paragraph, thanks. => Hello Anna⏎⏎Thanks.
    [fr]
    Bonjour Marie virgule à la ligne pouvez-vous venir point d'interrogation => Bonjour Marie,⏎Pouvez-vous venir ?
    Il est parti point à la ligne merci. => Il est parti.⏎Merci.
    Voici la liste deux points le pain virgule le lait point => Voici la liste : le pain, le lait.
    Il dit ouvrez les guillemets non fermez les guillemets point => Il dit « non ».
    [es]
    Hola Ana coma nueva línea vienes mañana signo de interrogación => Hola Ana,⏎¿Vienes mañana?
    Si tienes tiempo coma revisa el contrato punto => Si tienes tiempo, revisa el contrato.
    Está listo punto y aparte gracias. => Está listo.⏎⏎Gracias.
    Plan de alta: dos puntos reposo. => Plan de alta: reposo.
    Plan de alta 2 puntos reposo. => Plan de alta: reposo.
    Asunto dos puntos reunión. => Asunto: reunión.
    [de]
    Ich glaube Komma dass es passt Punkt kommst du auch Fragezeichen. => Ich glaube, dass es passt. Kommst du auch?
    Kannst du das machen Fragezeichen => Kannst du das machen?
    Ich rufe dich morgen an Punkt => Ich rufe dich morgen an.
    Ich nehme an Komma dass er kommt Punkt => Ich nehme an, dass er kommt.
    Er sagte Anführungszeichen auf ja Anführungszeichen zu und ging. => Er sagte „ja“ und ging.
    Er sagte Anführungszeichen auf ja Anführungszeichen zu. => Er sagte „ja“.
    Hallo Anna, neuer Absatz, vielen Dank. => Hallo Anna,⏎⏎Vielen Dank.
""")
def test_marks_and_breaks_work_in_running_speech(language, heard, written):
    assert dictated(heard, language) == written


@cases("""
    We opened a new line of credit.
    Our brand new line is selling well.
    The company's new line sells well.
    New line managers start today.
    I like this new line.
    Add a new paragraph about refunds.
    The trial period ends soon.
    Her last period was in May.
    It was a difficult period.
    Sales fell during the audit period.
    We studied the Edo period.
    Period pain is common.
    Refer for screening of the colon.
    The sigmoid colon is normal.
    He has colon cancer.
    It spread to the liver, colon, and lung.
    Colon: normal.
    There is a big question mark over it.
    The car came to a full stop.
    Use comma separated values.
    Delete that comma.
    I prefer the Oxford comma.
    A literal translation is no use.
    Don't be so literal at work.
    Don't scratch that itch.
    If it itches, scratch that.
    You can scratch that.
    Type your name and press enter.
    To go on, press enter.
    We can't undo that.
    They never stop listening.
    Stop listening to them.
    Please delete the last word of the title.
    How do you spell C A T?
    Spell that name for me.
    Correct sodium to 135.
    He wrote it in all caps again.
    There is no space left.
    No space is needed.
    There are no caps on spending.
    We prefer snake case for names.
    This is our busiest period.
    There is a cooling off period.
    It covers the 2024 to 2025 period.
    Convert the keys to snake case before saving.
    Rename all fields to camel case please.
    Make the heading all caps and bold.
    Nurse placed new line in the left arm.
    Print each item on its own new line.
    Fix missing semicolon on line 12.
    Replace semicolon with comma.
    History of perforated colon in 2019.
    We have one open quote with them.
    Can you close quote 4521?
    The potassium is low. Correct potassium to above 4.
    Good question, Mark.
    Sodium is low. Correct sodium to normal slowly.
    He had a fainting spell, EKG, CBC normal.
    After a dry spell, U.S. sales rose.
    There is simply no space upstairs.
    Last period 3 weeks ago.
    Sodium is low. Correct sodium to 135.
    [fr]
    La mise au point est faite.
    De mon point de vue, c'est un bon point.
    Il aime la pêche à la ligne.
    L'erreur est à la ligne suivante.
    Il reste deux points à régler.
    Nous avons gagné deux points.
    Il manque une virgule.
    Je préfère qu'on annule ça.
    Pouvez-vous annuler ça ?
    Il arrive à la ligne d'arrivée.
    Il est branché à la ligne électrique.
    C'est un très bon point.
    L'erreur est à la ligne 12.
    [es]
    Está en coma desde ayer.
    Es importante que coma antes.
    Coma más fruta.
    Llegó a las tres en punto.
    Quedan dos puntos por resolver.
    Abrimos una nueva línea de crédito.
    ¿Puedes borrar eso?
    Pon un punto y coma al final.
    Ana borra eso cada día.
    Tienes un excelente punto.
    Lo revisamos punto por punto.
    [de]
    Der wichtigste Punkt ist die Sicherheit.
    Das ist ein guter Punkt.
    Dahinter steht ein großes Fragezeichen.
    Das ist ein sehr wichtiger Punkt.
    Bitte lösch das.
    Er muss alles klein halten.
    Guter Punkt.
    Er redet ohne Punkt und Komma.
    Füge eine neue Zeile ein.
    Lösch das, wenn du willst.
""")
def test_the_same_words_stay_in_ordinary_speech(language, heard, written):
    assert dictated(heard, language) == written


@cases("""
    One is fine. Two is fine too. Three is wrong. | Scratch that. => One is fine. Two is fine too.
    One is fine. Two is wrong, scratch that. => One is fine.
    One is fine. | Two is. |+ Wrong. | Scratch that. | Three is fine. => One is fine. Three is fine.
    I saw Dr. Lee at 3 p.m. on Monday. | Scratch that. =>
    I sent the report. Scratch that. The meeting is on Monday. => The meeting is on Monday.
    Take 20 mg at night. | Scratch that. | Three days of rest is enough. => Three days of rest is enough.
    Give 2 milligrams. | Correct two to point five. => Give 0.5 mg.
    The rash has nearly gone, the cream can stop now. | Scratch that. => The rash has nearly gone.
    I bought the milk, the eggs and the bread. | Scratch that. =>
    The patient reports less pain, we will stop it. | Scratch that. => The patient reports less pain.
    Based on the new results, we will stop it. | Scratch that. =>
    If the rash has gone, we can stop now. | Scratch that. =>
    It is done. It was late. |+ Scratch that. |+ Undo that. => It is done. It was late.
    The pain is in the left wrist. |+ Correct left to right. => The pain is in the right wrist.
    Show me what failed. |+ Press enter. => Show me what failed.
    I hate it. Scratch that. Thanks. => Thanks.
    Done. New paragraph. | Scratch that. => Done.
    Keep this. Not this. | Scratch that. | Undo that. => Keep this. Not this.
    Keep this. | Not this. | Undo that. => Keep this.
    Meet on Monday scratch that on Tuesday. => Meet on Tuesday.
    Meet on Monday. Scratch that on Thursday. => Meet on Thursday.
    Meet on Monday. | Scratch that. | On Tuesday. => Meet on Tuesday.
    We should buy a car, scratch that, lease a car. => We should lease a car.
    The goods came in the post, scratch that, many thanks for the tea. => Many thanks for the tea.
    The goods came in the post, scratch that, arrived in the van. => The goods arrived in the van.
    The goods came in the post. | Scratch that. | Thanks for the tea. => Thanks for the tea.
    The big box came to Tom. | Scratch that. | Best wishes to Ann. => Best wishes to Ann.
    No delivery on Monday. | Scratch that. | Collection on Friday. => Collection on Friday.
    No pain in the chest. | Scratch that. | Swelling in the chest. => Swelling in the chest.
    The goods came on Monday. | Scratch that. | Call back on Friday. => Call back on Friday.
    No fever since Monday. | Scratch that. | Fever since Monday. => Fever since Monday.
    No fever today, scratch that, fever today. => Fever today.
    No chest pain at rest, scratch that, back pain at rest. => No back pain at rest.
    Call Anna at the office. Scratch that. Peter at the lab. => Call Peter at the lab.
    We should buy a car. Scratch that. Lease a car. => We should lease a car.
    No fever since Monday, scratch that, cough since Monday. => No cough since Monday.
    No pain in the chest, scratch that, swelling of the legs. => No swelling of the legs.
    My brother is in Paris, scratch that, sister is in London. => My sister is in London.
    The left knee in flexion, scratch that, right knee in extension. => The right knee in extension.
    Meet on Monday, no wait, Friday. | Undo that. => Meet on Monday, no wait, Friday.
    It looks good today. | Delete last word. => It looks good.
    I like cats delete last word dogs. => I like dogs.
    Send it to Catherine. | Spell that K A T H R Y N => Send it to Kathryn.
    Ask Catherine, spell that K-A-T-H-R-Y-N, by Friday. => Ask Kathryn, by Friday.
    Ask Shivon about it. Spell that S, I, O, B, H, A, N. => Ask Siobhan about it.
    My name is spell A A R O N. => My name is Aaron.
    Meet Ann on Monday at noon. | Correct Monday to Tuesday. => Meet Ann on Tuesday at noon.
    Go to bed to rest. | Correct go to bed to stay home. => Stay home to rest.
    Give 0.5 mg for 5 days. | Correct five to six. => Give 0.5 mg for 6 days.
    Give fifty milligrams. | Correct fifty to fifteen. => Give 15 mg.
    Ask Jon today. | Correct Jon to J O H N. => Ask John today.
    Ask Jon today. | Correct Jon to John. | Undo that. => Ask Jon today.
    This is all caps urgent. => This is URGENT.
    You must all caps never do it. => You must NEVER do it.
    It is all caps on very very bad all caps off today. => It is VERY VERY BAD today.
    This is urgent. | All caps that. => This is URGENT.
    Try the web no space site. => Try the website.
    No caps Bell hooks wrote it. => bell hooks wrote it.
    Rename it to snake case fetch user record. Then run it. => Rename it to fetch_user_record. Then run it.
    Call snakecase fetchUserRecord and wait. => Call fetch_user_record and wait.
    Add camel case get user by ID to the class. => Add getUserById to the class.
    Camel case total price is wrong. => totalPrice is wrong.
    See you at five. Press enter. => See you at five.
    Type your name. | Press enter. | Then wait. => Type your name. Press enter. Then wait.
    Type your name and. |+ Press enter. => Type your name and press enter.
    [fr]
    C'est prêt. Vous êtes en retard. | Efface ça. => C'est prêt.
    Aucune douleur dans le bras, efface ça, rougeur sur la jambe. => Aucune rougeur sur la jambe.
    Il vient lundi. | Corrige lundi en mardi. => Il vient mardi.
    [es]
    Es muy bueno hoy. | Borra la última palabra. => Es muy bueno.
    [de]
    Gut. Wir brauchen z. B. Papier. | Streich das. => Gut.
    Gut. Schlecht. | Streich das. | Rückgängig machen. => Gut. Schlecht.
    Kein Fieber seit gestern. Streich das. Husten seit heute. => Husten seit heute.
    Gut. Die Bahn fährt nach Hause, streich das, schöne Grüße an Anna. => Gut. Schöne Grüße an Anna.
""")
def test_commands_edit_the_text(language, heard, written):
    assert dictated(heard, language) == written


@pytest.mark.parametrize(
    ("toml", "written"),
    [
        ("", "So, Tuesday,\n20 mg."),
        ("commands = false", "So, Tuesday comma new line 20 mg."),
        ("commands = false\nspoken_punctuation = true", "So, Tuesday, new line 20 mg."),
        ("spoken_punctuation = false", "So, Tuesday comma\n20 mg."),
        ("remove_fillers = false", "So, um, Tuesday,\n20 mg."),
        ("written_forms = false", "So, Tuesday,\nTwenty milligrams."),
        ("verbatim = true", "So, um, Monday, no wait, Tuesday,\n20 mg."),
    ],
)
def test_each_setting_keeps_its_meaning(toml, written):
    heard = "So, um, Monday, no wait, Tuesday comma new line twenty milligrams."
    assert dictated(heard, toml=f"[text]\n{toml}") == written


@cases("""
    My email address. => jo@example.org
    Um, insert signature. => Jo Bloggs⏎  Ward 4, ext. twenty
    Lungs. => Clear to auscultation.
    Write to my email address today. => Write to jo@example.org today.
    Write to. |+ My email address. |+ Today. => Write to jo@example.org today.
    Thanks. | My email address. => Thanks. jo@example.org
    Chest: lungs. => Chest: Clear to auscultation.
    Give fifty micrograms. => Give 50 µg.
""")
def test_a_replacement_said_alone_is_exactly_its_text(language, heard, written):
    toml = r"""[text.replacements]
        "my email address" = "jo@example.org"
        "insert signature" = "Jo Bloggs\r\n  Ward 4, ext. twenty"
        lungs = "Clear to auscultation."
        mcg = "µg"
    """
    assert dictated(heard, language, toml) == written
